"""A bare MCP client, which sees a server as it is on the wire. Any thread may call it."""

import json
import os
import random
import re
import socket
import subprocess
import threading
import time
from abc import ABC, abstractmethod
from collections import deque
from concurrent.futures import Future, wait
from contextlib import suppress
from dataclasses import dataclass
from http.client import HTTPConnection, HTTPException
from itertools import count
from typing import Any, Self

import psutil

Message = dict[str, Any]

# Far past any limit of the server's, so that a slow reply is not taken for a lost one.
_PATIENCE_S = 60
_PROTOCOL = "2025-06-18"


class Lost(Exception):
    """A request that got no reply."""


@dataclass(frozen=True)
class Result:
    text: str  # What a model would read.
    failed: bool
    seconds: float


class Client(ABC):
    """Starts a server and shakes hands with it."""

    def __init__(self, command: list[str], environment: dict[str, str]) -> None:
        started = time.perf_counter()
        self.log: deque[str] = deque(maxlen=200)  # The end of its standard error.
        self.strays: list[str] = []  # Replies that nobody was owed.
        self._ids = count(1)
        self._owed: dict[int, Future[Message]] = {}
        self._process = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env=os.environ | environment,
            encoding="utf-8",
        )
        try:
            self._connect()
            threading.Thread(target=self._keep_log, daemon=True).start()
            me = {"name": "benchmark", "version": "1"}
            self._request("initialize", protocolVersion=_PROTOCOL, capabilities={}, clientInfo=me)
            self._send({"jsonrpc": "2.0", "method": "notifications/initialized"})
            self.tools: list[Message] = self._request("tools/list")["result"]["tools"]
        except BaseException:
            self._process.kill()
            raise
        self.start_s = time.perf_counter() - started

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stop()
        try:
            self._process.wait(5)
        except subprocess.TimeoutExpired:
            self._process.kill()

    def call(self, tool: str, arguments: Message) -> Result:
        started = time.perf_counter()
        reply = self._request("tools/call", name=tool, arguments=arguments)
        seconds = time.perf_counter() - started
        if "error" in reply:
            return Result(str(reply["error"]), True, seconds)
        text = "\n".join(block.get("text", "") for block in reply["result"]["content"])
        return Result(text, bool(reply["result"].get("isError")), seconds)

    def abandon(self, tool: str, arguments: Message, *, after: float) -> None:
        """Makes a call, and cancels it unless it is over in `after` seconds."""
        number, reply = self._begin("tools/call", {"name": tool, "arguments": arguments})
        if wait([reply], after).not_done:
            self._cancel(number)

    def ping(self) -> float:
        started = time.perf_counter()
        if error := self._request("ping").get("error"):
            raise Lost(f"ping was refused: {error}")
        return time.perf_counter() - started

    def usage(self) -> dict[str, float]:
        """Of the server with its child processes, but for `own_rss_mb`."""
        try:
            root = psutil.Process(self._process.pid)
            family, own = [root, *root.children(recursive=True)], root.memory_info().rss
        except psutil.NoSuchProcess:
            raise Lost(f"the server has ended\n{''.join(self.log)[-2000:]}") from None
        total = dict.fromkeys(("cpu_s", "rss_mb", "threads", "sockets", "descriptors"), 0.0)
        total["own_rss_mb"] = own / 1e6
        for process in family:
            with suppress(psutil.Error):  # A worker may end meanwhile.
                total["cpu_s"] += sum(process.cpu_times()[:4])
                total["rss_mb"] += process.memory_info().rss / 1e6
                total["threads"] += process.num_threads()
                total["sockets"] += len(process.net_connections())
                total["descriptors"] += process.num_fds() if psutil.POSIX else process.num_handles()
        return total

    def kill_a_worker(self, dice: random.Random) -> bool:
        """Whether there was one to kill."""
        with suppress(psutil.NoSuchProcess):
            family = psutil.Process(self._process.pid).children(recursive=True)
            if workers := [each for each in family if "workers.child" in " ".join(each.cmdline())]:
                dice.choice(workers).kill()
                return True
        return False

    def _keep_log(self) -> None:
        for line in self._process.stderr or ():
            self.log.append(line)

    def _begin(self, method: str, params: Message) -> tuple[int, Future[Message]]:
        number = next(self._ids)
        reply = self._owed[number] = Future()
        self._send({"jsonrpc": "2.0", "id": number, "method": method, "params": params})
        return number, reply

    def _request(self, method: str, **params: Any) -> Message:
        try:
            return self._begin(method, params)[1].result(_PATIENCE_S)
        except (OSError, Lost) as error:
            raise Lost(f"no reply to {method}: {error!r}\n{''.join(self.log)[-2000:]}") from None

    def _receive(self, line: str) -> None:
        message = json.loads(line)
        if "method" in message:
            return
        if reply := self._owed.pop(message.get("id"), None):
            reply.set_result(message)
        else:
            self.strays.append(line)

    def _lose(self, number: int, cause: str) -> None:
        if reply := self._owed.pop(number, None):
            reply.set_exception(Lost(cause))

    @abstractmethod
    def _connect(self) -> None: ...

    @abstractmethod
    def _send(self, message: Message) -> None: ...

    @abstractmethod
    def _cancel(self, number: int) -> None: ...

    @abstractmethod
    def _stop(self) -> None: ...


class Stdio(Client):
    """A line on standard output that is not JSON ends the server, and loses what it owes."""

    def _connect(self) -> None:
        self._writing = threading.Lock()
        threading.Thread(target=self._listen, daemon=True).start()

    def _listen(self) -> None:
        try:
            for line in self._process.stdout or ():
                self._receive(line)
        except ValueError:
            self._process.kill()
            raise
        finally:
            self._process.wait()
            for number in list(self._owed):
                self._lose(number, "the server has ended")

    def _send(self, message: Message) -> None:
        with self._writing:
            print(json.dumps(message), file=self._process.stdin, flush=True)

    def _cancel(self, number: int) -> None:
        params = {"requestId": number}
        self._send({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": params})

    def _stop(self) -> None:
        assert self._process.stdin
        with suppress(OSError):
            self._process.stdin.close()


class Http(Client):
    """One connection for each request; hanging up cancels it, since the server keeps no state."""

    def __init__(self, command: list[str], environment: dict[str, str]) -> None:
        self._sockets: dict[int, socket.socket] = {}
        super().__init__([*command, "--http", "--port", "0"], environment)

    def _connect(self) -> None:
        for line in self._process.stderr or ():
            if found := re.search(r"serving http://127\.0\.0\.1:(\d+)", line):
                self._port = int(found[1])
                return
            self.log.append(line)
        raise Lost(f"the server did not start\n{''.join(self.log)}")

    def _send(self, message: Message) -> None:
        connection = HTTPConnection("127.0.0.1", self._port, timeout=_PATIENCE_S)
        headers = {
            "content-type": "application/json",
            "accept": "application/json, text/event-stream",
            "mcp-protocol-version": _PROTOCOL,
        }
        connection.request("POST", "/mcp", json.dumps(message).encode(), headers)
        number = message.get("id", 0)
        self._sockets[number] = connection.sock
        threading.Thread(target=self._listen, args=(connection, number), daemon=True).start()

    def _listen(self, connection: HTTPConnection, number: int) -> None:
        try:
            response = connection.getresponse()
            for line in response:
                if (data := line.removeprefix(b"data:").strip()).startswith(b"{"):
                    self._receive(data.decode())
            self._lose(number, f"HTTP {response.status}")
        except (OSError, HTTPException, ValueError) as error:
            self._lose(number, repr(error))
        finally:
            del self._sockets[number]
            connection.close()

    def _cancel(self, number: int) -> None:
        with suppress(KeyError, OSError):
            self._sockets[number].shutdown(socket.SHUT_RDWR)

    def _stop(self) -> None:
        self._process.terminate()


def command_line(command: list[str], environment: dict[str, str], arguments: Message) -> Result:
    """Runs the command that takes these arguments of `search`, `read_url` or `deep_research`."""
    switches = [f"--{name}" for name, value in arguments.items() if value is True]
    if "url" in arguments:
        query = ["--query", arguments["query"]] if "query" in arguments else []
        words = ["read", arguments["url"], *switches, *query]
    elif "search_terms" in arguments:
        words = ["research", *switches, "--", *arguments["search_terms"]]
    else:
        words = ["search", "--", arguments["query"]]
    started = time.perf_counter()
    done = subprocess.run(
        [*command, *words],
        env=os.environ | environment | {"PYTHONUTF8": "1"},
        capture_output=True,
        encoding="utf-8",
    )
    return Result(done.stdout + done.stderr, bool(done.returncode), time.perf_counter() - started)


TRANSPORTS: dict[str, type[Stdio | Http]] = {"stdio": Stdio, "http": Http}
