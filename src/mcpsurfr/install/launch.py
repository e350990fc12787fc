"""The command that a client is given. It needs no PATH, and outlasts a cache being cleaned."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
from dataclasses import dataclass
from importlib.metadata import distribution
from importlib.util import find_spec
from pathlib import Path

from mcpsurfr.install.apps import NAME
from mcpsurfr.install.errors import InstallError

_PROGRAM = f"{NAME}.exe" if sys.platform == "win32" else NAME
_LASTING_INSTALL = "Run `uv tool install` with its git URL or folder, and then `mcpsurfr install`."


@dataclass(frozen=True, slots=True)
class Launch:
    command: tuple[str, ...]
    setup: tuple[str, ...] = ()  # What must be run first, for `command` to exist.

    def prepare(self) -> None:
        if self.setup and subprocess.run(self.setup, stdin=subprocess.DEVNULL).returncode:
            raise InstallError("uv could not install mcpsurfr, so nothing was changed.")


def find() -> Launch:
    if _is_in_a_cache(Path(sys.prefix)):
        return _as_uv_tool()
    script = Path(sysconfig.get_path("scripts"), _PROGRAM).absolute()
    if script.is_file():
        return Launch((str(script),))
    # Not resolved: the target of an environment's link to Python lacks its packages.
    return Launch((str(Path(sys.executable).absolute()), "-P", "-m", NAME))


def _is_in_a_cache(environment: Path) -> bool:
    """uvx and `pipx run` mark theirs. Any environment of uv's has the mark itself."""
    return any((folder / "CACHEDIR.TAG").is_file() for folder in environment.parents)


def _as_uv_tool() -> Launch:
    uv, source = shutil.which(os.environ.get("UV") or "uv"), _source()
    if not (uv and source):
        raise InstallError(f"This copy of mcpsurfr is a temporary one. {_LASTING_INSTALL}")
    asked = subprocess.run([uv, "tool", "dir", "--color", "never"], capture_output=True)
    if asked.returncode:
        raise InstallError(f"uv does not say where it keeps tools. {_LASTING_INSTALL}")
    tools = Path(asked.stdout.decode().strip()).absolute()
    program = tools / NAME / ("Scripts" if sys.platform == "win32" else "bin") / _PROGRAM
    extras = "[browser]" if find_spec("playwright") else ""
    python = f"{sys.version_info.major}.{sys.version_info.minor}"
    setup = (uv, "tool", "install", "--quiet", "--python", python, f"{NAME}{extras} @ {source}")
    return Launch((str(program),), setup)


def _source() -> str | None:
    """Where this copy came from. Never its bare name, which on a registry is someone else's."""
    recorded = distribution(NAME).read_text("direct_url.json")
    if not recorded:
        return None
    origin = json.loads(recorded)
    url: str = origin["url"]
    if vcs := origin.get("vcs_info"):
        revision = vcs.get("requested_revision")
        url = f"{vcs['vcs']}+{url}@{revision}" if revision else f"{vcs['vcs']}+{url}"
    return f"{url}#subdirectory={origin['subdirectory']}" if "subdirectory" in origin else url
