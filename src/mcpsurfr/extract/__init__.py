"""A download to a titled, dated page of blocks. The server calls this only through `workers`."""

from pkgutil import resolve_name

from mcpsurfr.extract.bounds import bounded
from mcpsurfr.extract.formats import FORMATS
from mcpsurfr.faults import Cause, Unreadable
from mcpsurfr.page import Download, Page, Redirected

__all__ = ["Redirected", "extract"]


def extract(download: Download) -> Page:
    """Raises `Unreadable`, `Redirected` or `MemoryError`, and nothing else whatever the bytes."""
    file_format = FORMATS[download.kind]
    read = resolve_name(file_format.reader)
    try:
        return bounded(read(download))
    except (Unreadable, Redirected, MemoryError):
        raise
    except Exception as error:
        raise Unreadable(Cause.BROKEN_FILE, file_format.name) from error
