import os

import pytest

from mcpsurfr.install.places import Machine

FOLDER_VARIABLES = (
    *("APPDATA", "LOCALAPPDATA", "XDG_CONFIG_HOME"),
    *("CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME"),
)


@pytest.fixture
def machine(tmp_path, monkeypatch):
    """An empty home, and a PATH with no client on it."""
    home, programs = tmp_path / "hôme of ünï", tmp_path / "programs"
    home.mkdir()
    programs.mkdir()
    for name in FOLDER_VARIABLES:
        monkeypatch.delenv(name, raising=False)
    for name, folder in {"HOME": home, "USERPROFILE": home, "PATH": programs}.items():
        monkeypatch.setenv(name, str(folder))
    monkeypatch.setenv("MCPSURFR_DOWNLOAD", "off")
    assert Machine.this().home == home and Machine.this().variables is os.environ
    return Machine.this()
