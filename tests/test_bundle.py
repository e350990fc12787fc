"""The bundle for Claude Desktop and the plugin for Claude Code."""

import json
import os
import runpy
from pathlib import Path
from zipfile import ZipFile

import pytest

import mcpsurfr
from bundle.build import build
from mcpsurfr import cli
from mcpsurfr.server.guide import SKILL
from mcpsurfr.settings import PREFIX, Settings

ROOT = Path(__file__).parent.parent
MANIFEST = json.loads((ROOT / "bundle/manifest.json").read_bytes())
VARIABLES = MANIFEST["server"]["mcp_config"]["env"]


@pytest.fixture
def started(monkeypatch):
    """The settings that the server has, if the app starts it with these variables."""

    def started(variables):
        monkeypatch.setattr(os, "environ", {"HTTPS_PROXY": "http://system.example"} | variables)
        monkeypatch.setattr(cli, "main", lambda: None)
        runpy.run_path(str(ROOT / "bundle/server.py"))
        return Settings.from_environment()

    return started


def test_the_bundle_holds_the_source_and_no_lock_file(tmp_path):
    with ZipFile(build(tmp_path)) as bundle:
        names, manifest = bundle.namelist(), json.loads(bundle.read("manifest.json"))
    assert manifest["version"] == mcpsurfr.__version__
    assert manifest["server"]["entry_point"] in names
    assert "src/mcpsurfr/skills/mcpsurfr-search/SKILL.md" in names
    assert not [name for name in names if name.endswith((".lock", ".pyc"))]


def test_each_field_of_the_form_is_a_setting_with_its_default_and_secrecy(started):
    fields = {f"${{user_config.{key}}}": each for key, each in MANIFEST["user_config"].items()}
    assert list(fields) == list(VARIABLES.values())
    for name, placeholder in VARIABLES.items():
        if name.startswith(PREFIX):
            assert name in Settings.variables()
            assert fields[placeholder].get("sensitive", False) == (name in Settings.secrets())
    defaults = {name: fields[value].get("default", "") for name, value in VARIABLES.items()}
    assert started(defaults) == started({})


def test_an_empty_field_or_a_placeholder_means_unset(started):
    assert started(VARIABLES) == started(dict.fromkeys(VARIABLES, "")) == started({})
    assert started(VARIABLES).proxies == {"https": "http://system.example"}


def test_a_field_that_is_filled_in_is_used(started):
    filled = {"MCPSURFR_SAFESEARCH": "off", "FORM_HTTPS_PROXY": "http://form.example"}
    settings = started(VARIABLES | filled)
    assert settings.safesearch == "off"
    assert settings.proxies == dict.fromkeys(("http", "https"), "http://form.example")


def test_the_plugin_has_the_packages_version_and_its_one_skill():
    plugin = json.loads((ROOT / ".claude-plugin/plugin.json").read_bytes())
    assert plugin["version"] == mcpsurfr.__version__
    assert (ROOT / plugin["skills"] / SKILL.name / "SKILL.md").is_file()
