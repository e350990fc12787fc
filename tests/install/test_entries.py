import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mcpsurfr.cli.options import CLIENTS
from mcpsurfr.install.apps import APPS
from mcpsurfr.install.entries import Configuration
from mcpsurfr.install.errors import Uneditable
from mcpsurfr.install.formats import jsonc
from tests.install.samples import BROKEN, COMMAND, SOUND, for_client, with_entry

each_client = pytest.mark.parametrize("client", APPS)
PROXY = {"HTTPS_PROXY": "http://proxy.example"}


def added(client, text, variables=None, replaced=()):
    configuration = Configuration(APPS[client], text)
    configuration.add(COMMAND, variables or {}, replaced)
    return Configuration(APPS[client], configuration.text)


def has_in_order(text, part):
    characters = iter(text)
    return all(character in characters for character in part)


def test_the_command_line_offers_every_client():
    assert tuple(APPS) == CLIENTS


@pytest.mark.parametrize(
    ("client", "kind"), [(name, kind) for name, app in APPS.items() for kind in SOUND[app.format]]
)
def test_an_entry_is_added_once_and_removed_and_nothing_else_changes(client, kind):
    text = for_client(client, SOUND[APPS[client].format][kind])
    others = Configuration(APPS[client], text).servers
    after = added(client, text, {"MCPSURFR_ASK": "off"})
    assert after.command == COMMAND and after.variables == {"MCPSURFR_ASK": "off"}
    assert has_in_order(after.text, text.replace("null", "").replace(": {}  #", ":  #").strip())
    assert added(client, after.text).text == after.text

    after.remove()
    assert after.servers == others
    if others and kind != "inline":
        assert after.text == text


@pytest.mark.parametrize(
    ("client", "text"), [(name, text) for name, app in APPS.items() for text in BROKEN[app.format]]
)
def test_a_file_that_cannot_be_parsed_is_refused(client, text):
    with pytest.raises(Uneditable):
        Configuration(APPS[client], for_client(client, text))


@each_client
@pytest.mark.parametrize("name", ["mcpsurfr", "mcp-local-rag"])
def test_an_earlier_entry_keeps_all_but_its_command(client, name):
    text = with_entry(client, name)
    replaced = Configuration(APPS[client], text).predecessors()
    assert replaced == ([] if name == "mcpsurfr" else [name])
    after = added(client, text, {"MCPSURFR_REGION": "de"}, replaced)
    assert list(after.servers) == ["mcpsurfr", "z"] and after.servers["mcpsurfr"]["mine"]
    assert after.command == COMMAND and after.variables == PROXY | {"MCPSURFR_REGION": "de"}
    assert "For the office." in after.text and "mcp-local-rag" not in after.text

    after.remove()
    assert "About z." in after.text and list(after.servers) == ["z"]


@each_client
def test_replacing_later_carries_the_variables_over(client):
    both = added(client, with_entry(client, "mcp-local-rag"))
    assert "mcp-local-rag" in both.servers
    after = added(client, both.text, replaced=both.predecessors())
    assert after.servers.keys() == {"mcpsurfr", "z"} and after.variables == PROXY
    assert "About z." in after.text


def test_the_npm_package_of_the_same_name_is_no_predecessor():
    text = json.dumps({"mcpServers": {"rag": {"command": "npx", "args": ["-y", "mcp-local-rag"]}}})
    assert Configuration(APPS["cursor"], text).predecessors() == []


def test_an_entry_for_a_remote_server_is_not_overwritten():
    with pytest.raises(Uneditable, match="remote"):
        added("cursor", '{"mcpServers": {"mcpsurfr": {"url": "https://mcp.example/mcp"}}}')


def test_an_edit_that_would_change_another_entry_is_refused():
    with pytest.raises(Uneditable):
        added("goose", "extensions:\n  z: &z\n    cmd: z\n  mcpsurfr: *z\n")


def test_an_entry_is_indented_as_its_neighbours():
    after = added("cursor", for_client("cursor", SOUND[jsonc]["tabs"]))
    assert '\t\t},\n\t\t"mcpsurfr": {\n\t\t\t"type": "stdio",\n' in after.text


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=6,
)


@given(st.dictionaries(st.text(), VALUES, max_size=3), st.sampled_from([None, 0, 2, "\t"]))
def test_strict_json_stays_strict(servers, indent):
    text = json.dumps({"mcpServers": servers}, indent=indent, ensure_ascii=False)
    after = added("claude-desktop", text)
    assert json.loads(after.text)["mcpServers"].keys() == {*servers, "mcpsurfr"}
    for name in list(after.servers):
        after.remove(name)
        assert name not in json.loads(after.text)["mcpServers"]
