"""The clients that mcpsurfr can be added to, one row each."""

import json
import shutil
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from mcpsurfr.install import places
from mcpsurfr.install.formats import Format, jsonc, toml, yaml
from mcpsurfr.install.places import Machine

NAME = "mcpsurfr"


@dataclass(frozen=True, slots=True)
class OwnCommand:
    """A client's command for changing its servers."""

    program: str
    add: Callable[[Sequence[str]], Sequence[str]]  # Its arguments, given the server's command.
    remove: Sequence[str] = ()
    keeps_state: bool = False  # It changes other values in its file whenever it runs.


@dataclass(frozen=True, slots=True)
class App:
    title: str
    path: Callable[[Machine], Path]
    format: Format = field(default=jsonc)
    servers_key: str = "mcpServers"
    command_key: str = "command"
    env_key: str = "env"
    defaults: Mapping[str, object] = field(default_factory=dict)  # What else an entry needs.
    own: OwnCommand | None = None

    def is_present(self, machine: Machine) -> bool:
        path = self.path(machine)
        if path.exists() or (path.parent != machine.home and path.parent.is_dir()):
            return True
        return bool(self.program(machine))

    def program(self, machine: Machine) -> str | None:
        if not self.own:
            return None
        return shutil.which(self.own.program, path=machine.variables.get("PATH", ""))


def _as_json(command: Sequence[str], **more: str) -> str:
    return json.dumps({**more, "type": "stdio", "command": command[0], "args": command[1:]})


APPS = {
    "claude-desktop": App("Claude Desktop", places.claude_desktop),
    "claude-code": App(
        "Claude Code",
        places.claude_code,
        defaults={"type": "stdio"},
        own=OwnCommand(
            "claude",
            lambda command: ("mcp", "add-json", "--scope", "user", NAME, _as_json(command)),
            ("mcp", "remove", "--scope", "user", NAME),
            keeps_state=True,
        ),
    ),
    "cursor": App("Cursor", places.cursor, defaults={"type": "stdio"}),
    "vscode": App(
        "VS Code",
        places.vscode,
        servers_key="servers",
        defaults={"type": "stdio"},
        own=OwnCommand("code", lambda command: ("--add-mcp", _as_json(command, name=NAME))),
    ),
    "codex": App(
        "Codex",
        places.codex,
        toml,
        servers_key="mcp_servers",
        own=OwnCommand(
            "codex", lambda command: ("mcp", "add", NAME, "--", *command), ("mcp", "remove", NAME)
        ),
    ),
    "gemini": App(
        "Gemini CLI",
        places.gemini,
        own=OwnCommand(
            "gemini",
            lambda command: ("mcp", "add", "--scope", "user", NAME, command[0], "--", *command[1:]),
            ("mcp", "remove", "--scope", "user", NAME),
        ),
    ),
    "goose": App(
        "Goose",
        places.goose,
        yaml,
        servers_key="extensions",
        command_key="cmd",
        env_key="envs",
        defaults={
            "name": NAME,
            "description": "Web search",
            "type": "stdio",
            "enabled": True,
            "timeout": 300,
        },
    ),
    "lm-studio": App("LM Studio", places.lm_studio),
}
