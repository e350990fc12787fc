"""A download, and the page that is read from it."""

from dataclasses import dataclass, field
from typing import Literal

# A page is cut after this many blocks: a 10 MB table fits, a million one-letter lines do not.
MAX_BLOCKS = 200_000
# No PDF gets a longer allowance, so that its reader stops before a worker's own limit ends it.
MAX_PDF_SECONDS = 20.0


class Redirected(Exception):
    """A page that only points to another, which the caller has yet to check and fetch."""

    def __init__(self, url: str) -> None:
        super().__init__(url)
        self.url = url


@dataclass(frozen=True, slots=True)
class Download:
    url: str  # The address to cite: where the redirects ended, never an API's.
    kind: str  # Its row in `extract.formats.FORMATS`.
    body: bytes
    charset: str | None = None  # As the Content-Type header names it.
    truncated: bool = False
    broken_off: bool = False  # It is truncated by a fault that may pass, and not by its size.
    content_only: bool = False  # From a site's API: there is no furniture to look for.
    clutter: str = ""  # A CSS selector for what this site's pages are better without.
    is_markdown: bool = False  # Its site says so, whatever it looks like.
    markdown_url: str = ""  # Where its headers or its site's rule put its Markdown edition.
    gaps: tuple[str, ...] = ()  # As `Page.gaps`: what the body is known to lack.
    first_page: int = 1  # A PDF is read from this page on, until either limit below is reached.
    # The defaults suit a search: higher reads further into a book, and makes the search wait.
    most_pages: int = 500
    seconds: float = 3.0  # One page is read however short this is.


@dataclass(frozen=True, slots=True)
class Block:
    """The smallest part of a page that is kept or dropped whole.

    `text` is Markdown without links, and by `kind`:

    - heading: its words, with `level` 1 to 6
    - term: the name that a definition defines, such as a function's signature or an option; also
      the title of a note or of a box that folds, since it names that box and no more
    - prose: a paragraph, which may hold line breaks
    - item: a list item with its indent and marker, `  - like this`; the marker alone if the
      item starts with code, a table or a list
    - code: its lines without a fence, with `language`
    - row: one table row, `| a | b |`, with the table's `header` row if it has one
    - verbatim: whole lines of a text file, line ends included, so that a file is its blocks
      joined; `level` is set if the block is a Markdown heading
    """

    kind: Literal["heading", "term", "prose", "item", "code", "row", "verbatim"]
    text: str
    linked: str = ""  # `text` with its links, if it has any.
    main: bool = True  # False for what is probably, but not surely, furniture.
    level: int = 0
    language: str = ""
    header: str = ""
    page: int = 0  # In a PDF, from 1.
    anchors: tuple[str, ...] = ()  # The fragments that lead here, the best one to cite first.
    # How many definitions describe something with it. A term's description is one deeper than it.
    depth: int = 0
    # The lists, tables and lists of definitions that hold it, outermost first, each by a number
    # of its own.
    groups: tuple[int, ...] = ()
    link_chars: int = 0  # How much of `text` is in links, those within the page too.
    indent: int = 0  # For an item's later paragraphs, code and tables: the column of its text.


@dataclass(frozen=True, slots=True)
class Link:
    url: str  # Absolute, http or https.
    text: str


@dataclass(frozen=True, slots=True)
class Bookmark:
    name: str
    level: int  # From 1.
    page: int  # From 1.


@dataclass(frozen=True, slots=True)
class Page:
    url: str
    title: str
    blocks: tuple[Block, ...] = field(repr=False)
    date: str = ""  # YYYY-MM-DD
    canonical: str = ""
    truncated: bool = False
    links: tuple[Link, ...] = field(default=(), repr=False)  # Those of its menus too.
    next_page: str = ""  # Where an article or a thread in several pages goes on.
    page_count: int = 0  # Of a PDF.
    last_page: int = 0  # The last one that was read. `truncated` is set if more follow.
    bookmarks: tuple[Bookmark, ...] = field(default=(), repr=False)  # Of the whole PDF.
    # Text that is known to be missing, and where, in our own words: "page 3 has no text layer".
    gaps: tuple[str, ...] = ()
