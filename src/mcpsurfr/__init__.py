"""Web search for LLMs with no API key: the passages that answer, with their URLs.

async with mcpsurfr.Client() as client:
    print((await client.search("How deep do emperor penguins dive?")).text)
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from mcpsurfr.client import Client
    from mcpsurfr.faults import SearchError
    from mcpsurfr.replies import ReadResult, ResearchResult, SearchResult
    from mcpsurfr.settings import SettingError, Settings

__version__ = "0.2.0"
__all__ = [
    "Client",
    "ReadResult",
    "ResearchResult",
    "SearchError",
    "SearchResult",
    "SettingError",
    "Settings",
]

_MODULES = {
    "Client": "client",
    "ReadResult": "replies",
    "ResearchResult": "replies",
    "SearchError": "faults",
    "SearchResult": "replies",
    "SettingError": "settings",
    "Settings": "settings",
}


def __getattr__(name: str) -> object:
    """Each name is imported at its first use, so that importing the package costs nothing."""
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
