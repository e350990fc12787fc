"""What an install or an uninstall changes in a configuration. No file is touched here."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from mcpsurfr.install.apps import NAME, App
from mcpsurfr.install.errors import Uneditable

PREDECESSOR = "mcp-local-rag"
_REMOTE_KEYS = {"url", "httpUrl", "uri"}


class Configuration:
    """A file's text with its data. After each edit, the text must mean what was intended."""

    def __init__(self, app: App, text: str) -> None:
        self.text = text
        self._app = app
        try:
            self._data = app.format.load(text)
        except (ValueError, RecursionError) as error:
            raise Uneditable(f"it cannot be parsed ({error})") from None
        if not isinstance(self._data, dict) or not isinstance(self.servers, dict):
            raise Uneditable(f"it has no table of servers under {app.servers_key}")

    @property
    def servers(self) -> Any:
        servers = self._data.get(self._app.servers_key)
        return {} if servers is None else servers

    @property
    def command(self) -> list[str]:
        """That of mcpsurfr's entry, if there is one."""
        return self._command(self.servers.get(NAME))

    @property
    def variables(self) -> dict[str, str]:
        """Those of mcpsurfr's entry."""
        return {name: str(value) for name, value in self._variables(NAME).items()}

    def predecessors(self) -> list[str]:
        """An unrelated npm package has the same name."""
        found = []
        for name, entry in self.servers.items():
            command = self._command(entry)
            is_npm = any("npx" in word for word in command)
            if name != NAME and command and not is_npm and PREDECESSOR in " ".join(command):
                found.append(name)
        return found

    def add(
        self, command: Sequence[str], variables: Mapping[str, str], replaced: Sequence[str] = ()
    ) -> None:
        """An entry that is there, or is replaced, keeps all but its command."""
        app = self._app
        inherited: dict[str, Any] = {}
        for name in replaced:
            if NAME in self.servers:
                inherited |= self._variables(name)
                self.remove(name)
            else:
                self._rename(name)
        wanted = {app.command_key: command[0], "args": list(command[1:])}
        entry = self.servers.get(NAME)
        if not isinstance(entry, dict):
            environment = {app.env_key: dict(variables)} if variables else {}
            self._put([NAME], {**app.defaults, **wanted, **environment})
            return
        if entry.keys() & _REMOTE_KEYS:
            raise Uneditable(f"its {NAME} entry is for a remote server")
        if not wanted["args"] and "args" not in entry:
            del wanted["args"]
        missing = {key: value for key, value in app.defaults.items() if key not in entry}
        if replaced and "name" in app.defaults:
            missing["name"] = NAME
        for key, value in (missing | wanted).items():
            self._put([NAME, key], value)
        for name, value in {**inherited, **self._variables(NAME), **variables}.items():
            self._put([NAME, app.env_key, name], value)

    def remove(self, name: str = NAME) -> None:
        if name in self.servers:
            intended = _copied(self._data)
            del intended[self._app.servers_key][name]
            self._edit(intended, self._app.format.remove, [name])

    def _rename(self, name: str) -> None:
        intended = _copied(self._data)
        servers = intended[self._app.servers_key]
        servers[NAME] = servers.pop(name)
        self._edit(intended, self._app.format.rename, [name], NAME)

    def _put(self, keys: Sequence[str], value: Any) -> None:
        """With the tables that lead to it, if they are missing."""
        path = [self._app.servers_key, *keys]
        intended = table = _copied(self._data)
        depth = 0
        while depth < len(path) - 1 and isinstance(table.get(path[depth]), dict):
            table = table[path[depth]]
            depth += 1
        for key in reversed(path[depth + 1 :]):
            value = {key: value}
        if path[depth] not in table or table[path[depth]] != value:
            table[path[depth]] = value
            self._edit(intended, self._app.format.put, keys[:depth], value)

    def _edit(
        self, intended: Any, edit: Callable[..., str], keys: Sequence[str], *arguments: Any
    ) -> None:
        app = self._app
        try:
            text = edit(self.text, [app.servers_key, *keys], *arguments)
            data = app.format.load(text)
        except ValueError:
            data = None
        # TOML drops a table with nothing in it.
        if not isinstance(data, dict) or {app.servers_key: {}} | data != intended:
            raise Uneditable("it is written in a way that cannot be edited safely")
        self.text, self._data = text, data

    def _command(self, entry: object) -> list[str]:
        if not isinstance(entry, dict) or not entry.get(self._app.command_key):
            return []
        arguments = entry.get("args")
        words = [entry[self._app.command_key], *(arguments if isinstance(arguments, list) else [])]
        return list(map(str, words))

    def _variables(self, name: str) -> dict[str, Any]:
        entry = self.servers.get(name)
        variables = entry.get(self._app.env_key) if isinstance(entry, dict) else None
        return variables if isinstance(variables, dict) else {}


def _copied(value: Any) -> Any:
    """Unlike `deepcopy`, it parts tables that YAML's aliases share, so that one can change."""
    return {key: _copied(v) for key, v in value.items()} if isinstance(value, dict) else value
