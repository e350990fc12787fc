"""The commands `install` and `uninstall`."""

import argparse
import difflib
import os
import shlex
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from mcpsurfr.cli.output import Output
from mcpsurfr.install import launch, saving
from mcpsurfr.install.apps import APPS, NAME, App
from mcpsurfr.install.entries import Configuration
from mcpsurfr.install.errors import InstallError, Uneditable
from mcpsurfr.install.files import ConfigFile
from mcpsurfr.install.places import Machine
from mcpsurfr.settings import PREFIX

_NETWORK_VARIABLES = ("HTTPS_PROXY", "ALL_PROXY", "SSL_CERT_FILE", "HF_HOME", "HF_HUB_CACHE")


async def install(options: argparse.Namespace) -> None:
    output, machine = Output(options.json), Machine.this()
    if not options.client:
        _list(output, machine, "install")
        return
    app, start, given = APPS[options.client], launch.find(), dict(options.env)
    if start.setup:
        output.say(f"This copy is temporary. For one that lasts: {shlex.join(start.setup)}")
    if not options.print:
        start.prepare()

    alone = Configuration(app, "")
    alone.add(start.command, given)
    with _or_by_hand(app, machine, f"Add this to it:\n\n{alone.text}"):
        predecessors = Configuration(app, ConfigFile.read(app.path(machine)).text).predecessors()
        replaced = [name for name in predecessors if _replaces(name, options, output)]
        # Read again, since the client may have written to it while the user thought.
        file = ConfigFile.read(app.path(machine))
        after = Configuration(app, file.text)
        after.add(start.command, given, [name for name in replaced if name in after.servers])
        outcome = _apply(app, machine, file, after, options, output)
    outcome["command"] = list(start.command)

    if not options.print:
        outcome |= await _try(after, options, output)
        if outcome["changed"]:
            output.say(f"Restart {app.title} to use it.")
    output.data(outcome)


def uninstall(options: argparse.Namespace) -> None:
    output, machine = Output(options.json), Machine.this()
    if not options.client:
        _list(output, machine, "uninstall")
        return
    app = APPS[options.client]
    with _or_by_hand(app, machine, f"Delete {NAME} under {app.servers_key} in it."):
        file = ConfigFile.read(app.path(machine))
        after = Configuration(app, file.text)
        after.remove()
        output.data(_apply(app, machine, file, after, options, output))


@contextmanager
def _or_by_hand(app: App, machine: Machine, advice: str) -> Iterator[None]:
    try:
        yield
    except Uneditable as error:
        raise InstallError(f"Left {app.path(machine)} alone: {error}. {advice}") from None


def _list(output: Output, machine: Machine, verb: str) -> None:
    found = [
        {"client": name, "state": _state(app, machine), "path": str(app.path(machine))}
        for name, app in APPS.items()
        if app.is_present(machine)
    ]
    for each in found:
        output.say(f"{each['client']:<16}{each['state']:<15}{each['path']}")
    if found:
        output.say(f"\nRun `mcpsurfr {verb} CLIENT` with one of these.")
    else:
        output.say(f"Found no client. `mcpsurfr {verb} CLIENT` takes {', '.join(APPS)}.")
    output.data({"clients": found})


def _state(app: App, machine: Machine) -> str:
    try:
        servers = Configuration(app, ConfigFile.read(app.path(machine)).text).servers
    except Uneditable:
        return "unreadable"
    return "installed" if NAME in servers else "not installed"


def _replaces(name: str, options: argparse.Namespace, output: Output) -> bool:
    if options.replace is not None:
        return bool(options.replace)
    streams = (sys.stdin, sys.stdout, sys.stderr)
    if options.print or options.json or not all(each and each.isatty() for each in streams):
        output.say(f"Keeping the entry {name}, whose tools mcpsurfr has too. --replace swaps it.")
        return False
    try:
        answer = input(f"Replace the entry {name}, whose tools mcpsurfr has too? [Y/n] ")
    except EOFError:
        return False
    return answer.strip().lower() in ("", "y", "yes")


def _apply(
    app: App,
    machine: Machine,
    file: ConfigFile,
    after: Configuration,
    options: argparse.Namespace,
    output: Output,
) -> dict[str, Any]:
    outcome = {"client": options.client, "path": str(file.path), "changed": False, "backup": None}
    if after.text == file.text:
        output.say(f"Nothing to change in {file.path}.")
        return outcome
    if options.print:
        # No lines of context, where other servers' keys would be.
        old, new, path = file.text.splitlines(), after.text.splitlines(), str(file.path)
        difference = "\n".join(difflib.unified_diff(old, new, path, path, n=0, lineterm=""))
        output.say(difference)
        return outcome | {"diff": difference}
    saved = saving.save(app, machine, file, after)
    how = f" with {app.title}'s own command" if saved.by_client else ""
    output.say(f"Changed {file.path}{how}.")
    if saved.backup:
        output.say(f"The old file is {saved.backup}.")
    return outcome | {"changed": True, "backup": saved.backup and str(saved.backup)}


async def _try(entry: Configuration, options: argparse.Namespace, output: Output) -> dict[str, Any]:
    from mcpsurfr.install import trial

    tools = await trial.count_tools(entry.command, entry.variables)
    output.say(f"It starts, and offers {tools} tools.")
    fetched = False
    if options.download and trial.wants_models(entry.variables):
        output.say("Fetching the English ranking models, if they are missing (110 MB).")
        fetched = trial.fetch_models(entry.command, entry.variables)
        if not fetched:
            output.say("The server will try again, and ranks by keywords until it has them.")
    if unshared := _only_in_the_shell(entry.variables):
        output.say(
            f"The client may not see your shell's {', '.join(unshared)}. "
            "To put one in the entry, run this again with --env NAME."
        )
    return {"tools": tools, "models": fetched}


def _only_in_the_shell(variables: Mapping[str, str]) -> list[str]:
    ours = [n for n in os.environ if n.startswith(PREFIX) or n.upper() in _NETWORK_VARIABLES]
    return sorted(name for name in ours if os.environ[name] and name not in variables)
