"""One real search with no network: `uv run python -m examples.offline`.

The command line, ddgs, the HTTP client and the models are the real ones. Only the web is a
stand-in: a proxy on loopback that plays the engines and four small sites.

It ranks by keywords, and says so, until `mcpsurfr download` has fetched the models.
"""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from standin.proxy import Proxy, Reply
from standin.web import Web

QUESTION = "Why does SQLite say database is locked, and how do I fix it?"
ANSWER = "PRAGMA busy_timeout = 5000;"

_PAGES = {
    "https://notes.example/sqlite-locking": (
        "Locking in SQLite",
        "<h2>Why the database is locked</h2><p>SQLite allows one writer at a time. A second "
        "writer fails with “database is locked” unless it is told to wait. To fix it, set a "
        "timeout on every connection:</p>"
        f'<pre><code class="language-sql">{ANSWER}</code></pre>',
    ),
    "https://forum.example/t/4182": (
        "Locked even with a timeout",
        "<p>If SQLite still says the database is locked, start the transaction with "
        "<code>BEGIN IMMEDIATE</code>: one that reads first and then writes can fail without "
        "waiting.</p>",
    ),
    "https://shop.example/padlocks": (
        "Brass padlocks",
        "<p>Our brass padlocks come in three sizes, each with two keys. Orders placed before noon "
        "leave the warehouse on the same day.</p>",
    ),
}
_REFUSING = "https://blog.example/wal-mode"


@contextmanager
def small_web() -> Iterator[dict[str, str]]:
    """Serves the pages, and yields the environment of a process that can reach nothing else."""
    web = Web()
    for url, (title, article) in _PAGES.items():
        web.publish(url, title, article)
    web.publish(
        _REFUSING, "SQLite's WAL mode", "", "In WAL mode, readers no longer block the writer."
    )
    web.pages[_REFUSING] = Reply("Forbidden", 403)

    inherited = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("MCPSURFR_") or name == "MCPSURFR_MODEL_DIR"
    }
    with TemporaryDirectory() as folder, Proxy(web, Path(folder)) as proxy:
        # Its own allowances and rests, so that it neither spends the user's nor waits for them.
        state = dict.fromkeys(("XDG_STATE_HOME", "WIN_PD_OVERRIDE_LOCAL_APPDATA"), folder)
        yield inherited | proxy.environment() | state | {"MCPSURFR_DOWNLOAD": "off"}


def main() -> int:
    print(f'$ mcpsurfr search "{QUESTION}"', flush=True)
    with small_web() as environment:
        command = [sys.executable, "-m", "mcpsurfr", "search", QUESTION]
        return subprocess.run(command, env=environment, check=False).returncode


if __name__ == "__main__":
    sys.exit(main())
