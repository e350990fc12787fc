import codecs
import json
import sys
from pathlib import Path

import pytest

from mcpsurfr.install.apps import APPS
from mcpsurfr.install.entries import Configuration
from mcpsurfr.install.errors import Uneditable
from mcpsurfr.install.files import ConfigFile
from mcpsurfr.install.saving import save
from tests.install.samples import COMMAND, with_entry

POSIX = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX's modes, links or scripts")
COMMENTED = b'{\n  // Mine.\n  "mcpServers": {}\n}\n'


def having(machine, client, content):
    path = APPS[client].path(machine)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    return path


def install(machine, client):
    file = ConfigFile.read(APPS[client].path(machine))
    after = Configuration(APPS[client], file.text)
    after.add(COMMAND, {})
    return save(APPS[client], machine, file, after)


def command_in(machine, client):
    return Configuration(APPS[client], ConfigFile.read(APPS[client].path(machine)).text).command


@pytest.mark.parametrize("client", APPS)
def test_a_missing_file_is_made(machine, client):
    assert install(machine, client).backup is None
    assert command_in(machine, client) == COMMAND


@pytest.mark.parametrize("client", APPS)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le"])
def test_a_mark_and_line_ends_are_kept_and_the_old_file_too(machine, client, encoding):
    old = ("\ufeff" + with_entry(client, "other").replace("\n", "\r\n")).encode(encoding)
    path = having(machine, client, old)
    backup = install(machine, client).backup
    text = path.read_bytes().decode(encoding)
    assert text.startswith("\ufeff") and text.count("\n") == text.count("\r\n")
    assert command_in(machine, client) == COMMAND and backup.read_bytes() == old
    assert install(machine, client).backup != backup and backup.read_bytes() == old


@POSIX
def test_a_link_and_a_mode_are_kept(machine, tmp_path):
    path = having(machine, "cursor", COMMENTED)
    target = path.replace(tmp_path / "dotfiles.json")
    target.chmod(0o640)
    path.symlink_to(target)
    backup = install(machine, "cursor").backup
    assert path.is_symlink() and b"mcpsurfr" in target.read_bytes()
    assert target.stat().st_mode & 0o777 == backup.stat().st_mode & 0o777 == 0o640
    assert set(path.parent.iterdir()) == {path, backup}


def test_a_read_only_file_and_one_in_another_encoding_are_left_alone(machine):
    path = having(machine, "cursor", '{"a": "é"}'.encode("cp1252"))
    with pytest.raises(Uneditable, match="UTF-8"):
        install(machine, "cursor")
    path.write_bytes(COMMENTED)
    path.chmod(0o444)
    with pytest.raises(Uneditable, match="read-only"):
        install(machine, "cursor")
    assert path.read_bytes() == COMMENTED and list(path.parent.iterdir()) == [path]


def fake_gemini(machine, writes, status=0):
    """Returns the file in which it notes its arguments."""
    program = Path(machine.variables["PATH"], "gemini")
    noted, path = program.with_suffix(".json"), APPS["gemini"].path(machine)
    program.write_text(
        f"#!{sys.executable}\nimport json, pathlib, sys\n"
        f"pathlib.Path({str(noted)!r}).write_text(json.dumps(sys.argv[1:]))\n"
        f"pathlib.Path({str(path)!r}).write_text({writes!r})\nsys.exit({status})\n",
        encoding="utf-8",
    )
    program.chmod(0o755)
    return noted


ENTRY = json.dumps({"mcpsurfr": {"command": COMMAND[0], "args": COMMAND[1:]}})
FAITHFUL = COMMENTED.decode().replace("{}", ENTRY)


@POSIX
def test_the_clients_own_command_makes_the_change(machine):
    path = having(machine, "gemini", COMMENTED)
    noted = fake_gemini(machine, FAITHFUL)
    assert install(machine, "gemini").by_client
    assert path.read_text(encoding="utf-8") == FAITHFUL
    assert json.loads(noted.read_bytes())[:5] == ["mcp", "add", "--scope", "user", "mcpsurfr"]


@POSIX
@pytest.mark.parametrize(
    ("writes", "status"),
    [
        (FAITHFUL.replace("// Mine.", ""), 0),
        (FAITHFUL.replace("  ", "    "), 0),
        (COMMENTED.decode(), 0),
        ("{", 0),
        ("{}", 1),
    ],
)
def test_if_that_fails_or_loses_something_the_file_is_edited(machine, writes, status):
    path = having(machine, "gemini", COMMENTED)
    fake_gemini(machine, writes, status)
    assert not install(machine, "gemini").by_client
    assert command_in(machine, "gemini") == COMMAND and b"// Mine." in path.read_bytes()


@POSIX
def test_it_is_not_given_a_file_that_it_would_write_in_another_way(machine):
    having(machine, "gemini", codecs.BOM_UTF8 + COMMENTED)
    noted = fake_gemini(machine, FAITHFUL)
    assert not install(machine, "gemini").by_client and not noted.exists()
