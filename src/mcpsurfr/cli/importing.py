"""Importing a command's libraries, which is most of a cold start."""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout


@contextmanager
def lasting_imports() -> Iterator[None]:
    """What is imported here is never garbage, so no collection looks through it, now or later."""
    gc.disable()
    try:
        with redirect_stdout(sys.stderr):  # A library's banner would pass for our output.
            yield
    finally:
        gc.freeze()
        gc.enable()
