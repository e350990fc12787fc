"""Runs a download in a process of its own, for a program that mcpsurfr is a guest in.

The hub's library keeps its connection and its options in globals that the host may use too, and
cannot be interrupted.
"""

import json
import pickle
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress

from mcpsurfr import threads
from mcpsurfr.faults import Cause, ModelError

# Shorter ends a download sooner once it is not wanted.
_CHECK_S = 0.05
_NO_WINDOW: int = getattr(subprocess, "CREATE_NO_WINDOW", 0)


def run_apart(download: Callable[[], object]) -> None:
    """`download` is pickled. Raises its `ModelError`."""
    request: bytes | None = pickle.dumps(download)
    with subprocess.Popen(
        [sys.executable, "-P", "-m", __name__],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        creationflags=_NO_WINDOW,
    ) as process:
        try:
            output = None
            while output is None:
                threads.stop_if_closing()
                with suppress(subprocess.TimeoutExpired):
                    output, _ = process.communicate(request, timeout=_CHECK_S)
                request = None
        finally:
            process.kill()
    if process.returncode:
        raise ModelError(Cause.MODEL_DOWNLOAD_FAILED)
    if fault := json.loads(output.splitlines()[-1]):
        raise ModelError(Cause[fault["cause"]], fault["detail"])


def _main() -> None:
    fault = None
    try:
        pickle.load(sys.stdin.buffer)()
    except ModelError as error:
        fault = {"cause": error.fault.cause.name, "detail": error.fault.detail}
    print("\n" + json.dumps(fault))


if __name__ == "__main__":
    _main()
