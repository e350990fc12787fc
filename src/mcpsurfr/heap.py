"""Gives the system back the memory that has been freed."""

import ctypes
import sys


def trim() -> None:
    """glibc keeps whatever lies below a block that is still in use. musl has no such function."""
    if sys.platform == "linux" and (malloc_trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        malloc_trim(0)
