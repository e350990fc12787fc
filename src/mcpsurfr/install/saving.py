"""Makes a change: by the client's own command if that loses nothing, and else in its file."""

import subprocess
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from mcpsurfr.install.apps import NAME, App
from mcpsurfr.install.entries import Configuration
from mcpsurfr.install.errors import Uneditable
from mcpsurfr.install.files import ConfigFile
from mcpsurfr.install.places import Machine

# Longer suits a client's slow first start, and waits longer for one that asks a question.
_COMMAND_S = 30


@dataclass(frozen=True, slots=True)
class Saved:
    backup: Path | None
    by_client: bool


def save(app: App, machine: Machine, file: ConfigFile, after: Configuration) -> Saved:
    file.check_writable()
    if ConfigFile.read(file.path).content != file.content:
        raise Uneditable("another program has just changed it")
    try:
        backup = file.back_up()
        by_client = _by_client(app, machine, file, after)
        if not by_client:
            file.write(after.text)
    except OSError as error:
        raise Uneditable(f"it cannot be written ({error.strerror})") from None
    return Saved(backup, by_client)


def _by_client(app: App, machine: Machine, file: ConfigFile, after: Configuration) -> bool:
    before = Configuration(app, file.text)
    program, arguments = app.program(machine), _arguments(app, before, after)
    # Windows would pass a script's arguments through its shell, which takes JSON apart.
    if not (app.own and program and arguments) or Path(program).suffix.lower() in (".cmd", ".bat"):
        return False
    # The clients write these in their own way.
    if file.mark or file.newline != "\n" or "\t" in file.text or file.path.is_symlink():
        return False
    with suppress(OSError, subprocess.SubprocessError, Uneditable):
        subprocess.run(
            [program, *arguments],
            env=dict(machine.variables),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            timeout=_COMMAND_S,
            check=True,
        )
        result = Configuration(app, ConfigFile.read(file.path).text)
        if result.command != after.command or _others(result) != _others(before):
            return False
        if file.content is not None:
            file.path.chmod(file.mode)
        return app.own.keeps_state or _keeps_layout(result.text, before.text, after.text)
    return False


def _arguments(app: App, before: Configuration, after: Configuration) -> Sequence[str]:
    """Only to add or remove a whole entry. Its variables would show in the list of processes."""
    if not app.own or _others(before) != _others(after):
        return ()
    if NAME not in after.servers:
        return app.own.remove
    return () if NAME in before.servers or after.variables else app.own.add(after.command)


def _others(configuration: Configuration) -> dict[str, object]:
    return {name: entry for name, entry in configuration.servers.items() if name != NAME}


def _keeps_layout(result: str, old: str, ours: str) -> bool:
    """Whether it has every line that our own edit leaves, and every character."""
    ours_lines = set(ours.splitlines(keepends=True))
    untouched = [line for line in old.splitlines(keepends=True) if line in ours_lines]
    if not _has_in_order(result.splitlines(keepends=True), untouched):
        return False
    return _has_in_order(result, min(old, ours, key=len).rstrip())


def _has_in_order(whole: Iterable[str], part: Iterable[str]) -> bool:
    rest = iter(whole)
    return all(each in rest for each in part)
