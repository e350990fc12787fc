"""What the fragment of a URL picks out of a page: a section, a PDF's page, or a file's lines."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from urllib.parse import quote, unquote

from mcpsurfr import structure
from mcpsurfr.page import Block, Page
from mcpsurfr.structure import Section

# Of an anchor of ours. Longer tells more sections apart without a number, and costs tokens.
_SLUG_CHARS = 48
# A block further into its section than this many characters is read from where it stands.
# Higher gives it more context, and may push it out of a small reply.
_LEAD_CHARS = 2_000

_PAGE = re.compile(r"(?:^|[&#])page=(\d{1,7})(?!\d)", re.IGNORECASE)
_LINES = re.compile(r"L(\d{1,7})(?:C\d{1,7})?(?:-L?(\d{1,7})(?:C\d{1,7})?)?")


@dataclass(frozen=True, slots=True)
class Selection:
    """The blocks of a page that a fragment asks for."""

    blocks: tuple[Block, ...]
    anchor: str = ""  # With its `#`. Empty if the blocks run to the page's end.
    headings: tuple[Block, ...] = ()  # Those that it stands under.
    unknown: bool = False  # The fragment names nothing on the page.


def names_a_page(url: str) -> bool:
    return bool(_PAGE.search(url.partition("#")[2]))


def page_number(url: str) -> int:
    """The N of `#page=N`, or 1."""
    found = _PAGE.search(url.partition("#")[2])
    return max(1, int(found[1])) if found else 1


def route(url: str) -> str:
    """The fragment with its `#`, if it is one by which an app names its pages, such as `#/a`."""
    fragment = url.partition("#")[2]
    return f"#{fragment}" if fragment.startswith(("/", "!")) and fragment.strip("/!") else ""


def written(anchor: str) -> str:
    """With its `#`, and escaped only where it must be."""
    return "#" + re.sub(r"""[\s%#"<>`\\]""", lambda found: quote(found[0]), anchor)


def anchored_sections(blocks: Sequence[Block]) -> list[Section]:
    """The sections of the main content. One without an anchor gets one made from its name."""
    taken = {anchor for block in blocks for anchor in block.anchors}
    uses: Counter[str] = Counter()
    found = []
    for section in structure.sections([block for block in blocks if block.main]):
        if not section.anchor:
            anchor = slug = _slug(section.name)
            while anchor in taken:
                uses[slug] += 1
                anchor = f"{slug}-{uses[slug]}"
            taken.add(anchor)
            section = replace(section, anchor=anchor)
        found.append(section)
    return found


def select(page: Page, url: str) -> Selection:
    # After `:~:` come words for a browser to highlight.
    fragment = url.partition("#")[2].partition(":~:")[0]
    main = tuple(block for block in page.blocks if block.main)
    if not fragment:
        return Selection(main)
    if names_a_page(url) and any(block.page for block in main):
        first = page_number(url)
        rest = tuple(block for block in main if block.page >= first)
        return Selection(rest or main, unknown=not rest)
    name = unquote(fragment)
    if selection := _by_anchor(page.blocks, main, fragment, name) or _lines(main, name):
        return selection
    return Selection(main, unknown=name.lower() != "top" and not name.startswith(("/", "!")))


def _slug(name: str) -> str:
    slug = re.sub(r"[^\w\- ]", "", name.lower()).strip().replace(" ", "-")
    return slug[:_SLUG_CHARS].rstrip("-") or "section"


def _loose(name: str) -> str:
    """GitHub shows `#usage` for an element that it names `user-content-usage`."""
    return re.sub(r"[\W_]", "", name.casefold().removeprefix("user-content-"))


def _by_anchor(
    blocks: Sequence[Block], main: Sequence[Block], fragment: str, name: str
) -> Selection | None:
    sections = anchored_sections(blocks)
    numbers = [number for number, block in enumerate(blocks) if block.main]
    targets = [(anchor, number) for number, block in enumerate(blocks) for anchor in block.anchors]
    targets += [(section.anchor, numbers[section.start]) for section in sections]
    headings = [(section.name, numbers[section.start]) for section in sections]
    for anchor, number in _matches(targets, headings, fragment, name):
        if blocks[number].main:
            return _around(main, sections, numbers.index(number), anchor)
        # What we took for furniture is content to whoever links to it.
        everything = [replace(block, main=True) for block in blocks]
        return _around(everything, structure.sections(everything), number, anchor)
    return None


def _matches(
    targets: Sequence[tuple[str, int]],
    headings: Sequence[tuple[str, int]],
    fragment: str,
    name: str,
) -> Iterator[tuple[str, int]]:
    """The closest first: `#-a` and `#-A` may both be there."""
    yield from (target for target in targets if target[0] in (fragment, name))
    folded = name.casefold()
    yield from (target for target in targets if target[0].casefold() == folded)
    if loose := _loose(name):
        yield from (target for target in targets if _loose(target[0]) == loose)
        yield from ((name, number) for words, number in headings if _loose(words) == loose)


def _around(
    blocks: Sequence[Block], sections: Sequence[Section], number: int, anchor: str
) -> Selection:
    holders = [section for section in sections if section.start <= number < section.end]
    if holders:
        start, body, end = holders[-1].start, holders[-1].body, holders[-1].end
    else:
        start = body = 0
        end = next((section.start for section in sections), len(blocks))
    # Headings in a row share the text that follows them, as a function's signatures do.
    for following in sections:
        if following.start == end == body:
            body, end = following.body, following.end
    chosen = blocks[start:end]
    if sum(len(block.text) for block in blocks[body:number]) > _LEAD_CHARS:
        chosen = [*blocks[start:body], *blocks[number:end]]
    if len(chosen) == len(blocks):
        return Selection(tuple(blocks))
    above = (block for section in holders[:-1] for block in blocks[section.start : section.body])
    return Selection(tuple(chosen), written(anchor), tuple(above))


def _lines(blocks: Sequence[Block], name: str) -> Selection | None:
    """`#L10-L20`, as code hosts write it. `#L10` alone reads on from there."""
    asked = _LINES.fullmatch(name)
    if not asked or any(block.kind != "verbatim" for block in blocks):
        return None
    lines = "".join(block.text for block in blocks).split("\n")
    text = "\n".join(lines[max(int(asked[1]) - 1, 0) : int(asked[2] or len(lines))])
    return Selection((Block("verbatim", text),), written(name)) if text.strip() else None
