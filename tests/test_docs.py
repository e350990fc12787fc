"""The references in docs/ say what the code does."""

import json
import re
from pathlib import Path

import pytest

from mcpsurfr import arguments
from mcpsurfr.backends import TABLE
from mcpsurfr.server.tools import TOOL_SPECS, describe
from mcpsurfr.settings import PREFIX, TOOLS, Settings

ROOT = Path(__file__).parent.parent
DOCUMENTS = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])


def read(name):
    return (ROOT / name).read_text(encoding="utf-8")


def section(document, name):
    """Under the first heading that has `name`."""
    return re.search(rf"(?ms)^#+ [^\n]*{re.escape(name)}[^\n]*\n(.*?)(?=^##|\Z)", read(document))[1]


def defaults(text):
    rows = re.findall(r"(?m)^\| `(\w+)` \|([^|]*)\|", text)
    return {name: default.strip(" `") for name, default in rows}


@pytest.mark.parametrize("tool", TOOLS)
def test_each_tool_is_listed_with_its_arguments_and_their_defaults(tool):
    fields = TOOL_SPECS[tool].arguments.model_fields
    assert defaults(section("docs/tools.md", f"`{tool}`")) == {
        name: "required" if fields[name].is_required() else json.dumps(fields[name].default)
        for name in describe(tool).input_schema["properties"]
    }


def test_each_backend_is_listed_in_order_with_its_largest_allowance():
    rows = re.findall(r"(?m)^\| `([\w-]+)` \|.*\| (.*) \|$", section("docs/sources.md", "Backends"))
    largest = {each.name: max(each.allowances, key=lambda a: a.burst) for each in TABLE}
    assert rows == [
        (name, f"{allowance.burst}, then one every {allowance.every_s:,} s")
        for name, allowance in largest.items()
        if name in arguments.BACKENDS
    ]


def test_the_limits_are_the_codes():
    limits = re.findall(
        r"(?m)^\|[^|]*\| ([\d,]+(?: to [\d,]*\d)?)", section("docs/tools.md", "Limits")
    )
    assert limits[:6] == [
        f"{arguments.MAX_QUERY_CHARS:,}",
        str(arguments.MAX_KEYWORDS),
        str(arguments.MAX_TERMS),
        str(arguments.MAX_RESULTS),
        str(arguments.MAX_DOMAINS),
        f"{arguments.MIN_TOKENS} to {arguments.MAX_TOKENS:,}",
    ]


def test_each_setting_is_listed_with_its_default():
    listed = defaults(section("docs/settings.md", "Settings"))
    assert listed.keys() == Settings.variables().keys()
    listed["MCPSURFR_TOOLS"] = listed["MCPSURFR_TOOLS"].replace("all", ",".join(TOOLS))
    for name, parse in Settings.variables().items():
        default = getattr(Settings(), name.removeprefix(PREFIX).lower())
        assert parse(listed[name]) == default if listed[name] else not default


@pytest.mark.parametrize("path", DOCUMENTS, ids=lambda path: path.name)
def test_links_and_settings_in_the_docs_exist(path):
    text = path.read_text(encoding="utf-8")
    assert set(re.findall(r"MCPSURFR_[A-Z_]+", text)) <= Settings.variables().keys()
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        target = path.parent / file if file else path
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text(encoding="utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
