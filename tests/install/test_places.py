import pytest

from mcpsurfr.install.apps import APPS
from mcpsurfr.install.places import Machine

DESKTOP = "Claude/claude_desktop_config.json"
EVERYWHERE = {
    "claude-code": ".claude.json",
    "cursor": ".cursor/mcp.json",
    "codex": ".codex/config.toml",
    "gemini": ".gemini/settings.json",
    "lm-studio": ".lmstudio/mcp.json",
}


@pytest.mark.parametrize(
    ("system", "data", "goose"),
    [
        ("linux", ".config", ".config/goose"),
        ("darwin", "Library/Application Support", ".config/goose"),
        ("win32", "AppData/Roaming", "AppData/Roaming/Block/goose/config"),
    ],
)
def test_each_clients_file_on_each_system(tmp_path, system, data, goose):
    machine = Machine(system, tmp_path, {})
    found = {name: app.path(machine).relative_to(tmp_path).as_posix() for name, app in APPS.items()}
    assert found == EVERYWHERE | {
        "claude-desktop": f"{data}/{DESKTOP}",
        "vscode": f"{data}/Code/User/mcp.json",
        "goose": f"{goose}/config.yaml",
    }
    assert not any(app.is_present(machine) for app in APPS.values())


@pytest.mark.parametrize(
    ("client", "system", "variable"),
    [
        ("claude-code", "darwin", "CLAUDE_CONFIG_DIR"),
        ("codex", "linux", "CODEX_HOME"),
        ("gemini", "linux", "GEMINI_CLI_HOME"),
        ("vscode", "linux", "XDG_CONFIG_HOME"),
        ("claude-desktop", "win32", "APPDATA"),
    ],
)
def test_a_variable_moves_the_file(tmp_path, client, system, variable):
    machine = Machine(system, tmp_path / "home", {variable: str(tmp_path / "moved")})
    assert APPS[client].path(machine).is_relative_to(tmp_path / "moved")


def test_the_packaged_claude_desktop_reads_its_own_copy_if_it_has_one(tmp_path):
    machine, path = Machine("win32", tmp_path, {}), APPS["claude-desktop"].path
    own = tmp_path / "AppData/Local/Packages/Claude_x1/LocalCache/Roaming" / DESKTOP
    usual = tmp_path / "AppData/Roaming" / DESKTOP
    own.parent.mkdir(parents=True)
    assert path(machine) == own
    usual.parent.mkdir(parents=True)
    usual.touch()
    assert path(machine) == usual
    own.touch()
    assert path(machine) == own


def test_lm_studios_home_may_be_elsewhere(tmp_path):
    machine, path = Machine("darwin", tmp_path, {}), APPS["lm-studio"].path
    (tmp_path / ".cache/lm-studio").mkdir(parents=True)
    assert path(machine) == tmp_path / ".cache/lm-studio/mcp.json"
    (tmp_path / "moved").mkdir()
    (tmp_path / ".lmstudio-home-pointer").write_text(f"{tmp_path / 'moved'}\n", encoding="utf-8")
    assert path(machine) == tmp_path / "moved/mcp.json"
