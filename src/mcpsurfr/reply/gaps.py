"""What a reply says of text that a page is known to lack."""

from collections.abc import Iterable

from mcpsurfr import urls
from mcpsurfr.page import MAX_BLOCKS, Page
from mcpsurfr.text import clipped

# Of a page's gap, in a reply about many pages. Longer says more, in room that passages could have.
_BRIEF_BYTES = 70
_BRIEF_PAGES = 3


def unread_pages(page: Page) -> bool:
    return page.last_page < page.page_count


def gaps_of(page: Page) -> list[str]:
    """All but a PDF's unread pages, which each reply offers in its own way."""
    gaps = list(page.gaps)
    if page.truncated and len(page.blocks) >= MAX_BLOCKS:
        gaps.append(f"truncated: what follows its first {MAX_BLOCKS:,} blocks is missing")
    elif page.truncated and not gaps and not unread_pages(page):
        gaps.append("truncated: it was too large to read whole, and its end is missing")
    return gaps


def briefly(pages: Iterable[Page]) -> list[str]:
    """A warning that names the first gap of each of the first few pages that have one."""
    named: dict[str, None] = {}
    for page in pages:
        if unread_pages(page):
            gap = f"truncated at page {page.last_page} of {page.page_count}"
        elif gaps := gaps_of(page):
            gap = clipped(gaps[0], _BRIEF_BYTES)
        else:
            continue
        named[f"{urls.host(page.url)} ({gap})"] = None
    names = list(named)[:_BRIEF_PAGES]
    if len(named) > len(names):
        names.append(f"{len(named) - len(names)} more")
    return [f"read only in part: {', '.join(names)}"] if names else []
