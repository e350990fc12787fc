"""Where each client keeps the user's servers."""

import os
import sys
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self


@dataclass(frozen=True, slots=True)
class Machine:
    system: str  # As `sys.platform`.
    home: Path
    variables: Mapping[str, str]

    @classmethod
    def this(cls) -> Self:
        return cls(sys.platform, Path.home(), os.environ)

    def folder(self, variable: str, default: str = "") -> Path:
        """What the variable names, or else `default` in the home folder."""
        return Path(self.variables.get(variable) or self.home / default)

    @property
    def app_data(self) -> Path:
        if self.system == "win32":
            return self.folder("APPDATA", "AppData/Roaming")
        if self.system == "darwin":
            return self.home / "Library/Application Support"
        return self.folder("XDG_CONFIG_HOME", ".config")


def claude_desktop(machine: Machine) -> Path:
    name = "Claude/claude_desktop_config.json"
    if machine.system == "win32":
        # The packaged app sees its own copy of a file, if it has one, in place of the usual one.
        packages = machine.folder("LOCALAPPDATA", "AppData/Local") / "Packages"
        for roaming in sorted(packages.glob("Claude_*/LocalCache/Roaming")):
            if (roaming / name).exists() or not (machine.app_data / name).exists():
                return roaming / name
    return machine.app_data / name


def claude_code(machine: Machine) -> Path:
    return machine.folder("CLAUDE_CONFIG_DIR") / ".claude.json"


def cursor(machine: Machine) -> Path:
    return machine.home / ".cursor/mcp.json"


def vscode(machine: Machine) -> Path:
    return machine.app_data / "Code/User/mcp.json"


def codex(machine: Machine) -> Path:
    return machine.folder("CODEX_HOME", ".codex") / "config.toml"


def gemini(machine: Machine) -> Path:
    return machine.folder("GEMINI_CLI_HOME") / ".gemini/settings.json"


def goose(machine: Machine) -> Path:
    if machine.system == "win32":
        return machine.app_data / "Block/goose/config/config.yaml"
    return machine.folder("XDG_CONFIG_HOME", ".config") / "goose/config.yaml"


def lm_studio(machine: Machine) -> Path:
    """Its home can be moved, and in older installs is in the cache."""
    with suppress(OSError, ValueError):
        pointer = (machine.home / ".lmstudio-home-pointer").read_text(encoding="utf-8-sig")
        moved = Path(pointer.strip())
        if moved.is_absolute() and moved.is_dir():
            return moved / "mcp.json"
    usual, older = machine.home / ".lmstudio", machine.home / ".cache/lm-studio"
    return (older if older.is_dir() and not usual.is_dir() else usual) / "mcp.json"
