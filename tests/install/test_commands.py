"""`install` and `uninstall` as a user runs them, with no terminal."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from mcpsurfr.install import launch
from mcpsurfr.install.apps import APPS
from mcpsurfr.install.errors import InstallError
from mcpsurfr.rank import models
from tests.install.samples import with_entry
from tests.install.test_saving import POSIX, command_in, having
from tests.server.scene import COMMAND, run


@pytest.fixture
def mcpsurfr(machine):
    return lambda *words: run(dict(os.environ), *words)


def test_install_twice_and_uninstall_leave_the_file_as_it_was(machine, mcpsurfr):
    old = with_entry("cursor", "mcp-local-rag").encode()
    path = having(machine, "cursor", old)
    done = mcpsurfr("install", "cursor")
    assert (done.returncode, done.stderr) == (0, "")
    assert "7 tools" in done.stdout and "--replace" in done.stdout
    assert Path(command_in(machine, "cursor")[0]).is_absolute()

    files = {each: each.read_bytes() for each in path.parent.iterdir()}
    assert json.loads(mcpsurfr("install", "cursor", "--json").stdout)["changed"] is False
    assert {each: each.read_bytes() for each in path.parent.iterdir()} == files

    [found] = json.loads(mcpsurfr("install", "--json").stdout)["clients"]
    assert found == {"client": "cursor", "state": "installed", "path": str(path)}
    assert mcpsurfr("uninstall", "cursor").returncode == 0
    assert path.read_bytes() == old


def test_print_shows_the_change_and_no_other_servers_keys(machine, mcpsurfr):
    old = with_entry("codex", "other").encode()
    path = having(machine, "codex", old)
    done = mcpsurfr("install", "codex", "--print")
    assert "+[mcp_servers.mcpsurfr]" in done.stdout and "proxy.example" not in done.stdout
    assert list(path.parent.iterdir()) == [path] and path.read_bytes() == old


def test_a_file_that_cannot_be_parsed_is_left_alone_with_what_to_paste(machine, mcpsurfr):
    path = having(machine, "vscode", b'{\n"servers": {\n')
    done = mcpsurfr("install", "vscode")
    assert done.returncode == 1 and "line 3" in done.stderr
    assert "mcpsurfr" in json.loads(done.stderr.partition("\n\n")[2])["servers"]
    assert list(path.parent.iterdir()) == [path] and path.read_bytes() == b'{\n"servers": {\n'


def test_an_entry_that_does_not_start_says_why(mcpsurfr):
    done = mcpsurfr("install", "goose", "--env", "MCPSURFR_MAX_CHARS=lots")
    assert done.returncode == 1 and "does not start" in done.stderr and "'lots'" in done.stderr
    assert len(done.stderr.splitlines()) == 1


def test_install_fetches_the_models_to_where_the_entry_looks(first_start, machine, tmp_path):
    environment = first_start | {name: os.environ[name] for name in ("HOME", "USERPROFILE", "PATH")}
    for name in ("APPDATA", "XDG_CONFIG_HOME", "MCPSURFR_DOWNLOAD"):
        environment.pop(name, None)
    folder = tmp_path / "models"
    done = run(environment, "install", "cursor", "--env", f"MCPSURFR_MODEL_DIR={folder}")
    assert done.returncode == 0, done.stderr
    assert {path.name for path in folder.iterdir()} == {model.name for model in models.ENGLISH}
    assert "HTTPS_PROXY" in done.stdout


@POSIX
def test_in_a_terminal_it_asks_before_replacing(machine):
    path = having(machine, "lm-studio", with_entry("lm-studio", "mcp-local-rag").encode())
    keyboard, terminal = os.openpty()
    try:
        os.write(keyboard, b"y\n")
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), terminal)
        subprocess.run([*COMMAND, "install", "lm-studio"], **streams, timeout=120, check=True)
        assert b"Replace the entry mcp-local-rag" in os.read(keyboard, 4096)
    finally:
        os.close(keyboard)
        os.close(terminal)
    text = path.read_text(encoding="utf-8")
    assert "mcp-local-rag" not in text and "proxy.example" in text
    assert APPS["lm-studio"].is_present(machine)


def test_a_copy_in_a_cache_is_never_the_command(machine, tmp_path, monkeypatch):
    (tmp_path / "CACHEDIR.TAG").touch()
    monkeypatch.setattr(sys, "prefix", str(tmp_path / "archive" / "abc"))
    monkeypatch.delenv("UV", raising=False)
    with pytest.raises(InstallError, match="uv tool install"):
        launch.find()
