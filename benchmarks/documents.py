"""Generated pages, PDFs and text files of any size, each with one fact to find."""

import json
import random
from itertools import pairwise
from textwrap import wrap
from typing import NamedTuple

from tests.extract.files import canvas
from tests.extract.pages import pdf

_SUBJECTS = ("The night shift", "A visiting engineer", "The harbour office", "Each new driver")
_VERBS = ("inspects", "repaints", "weighs", "labels", "repairs", "counts", "stores", "replaces")
_OBJECTS = ("crates", "cables", "pumps", "ladders", "barrels", "lamps", "valves", "trolleys")
_TIMES = ("before dawn", "after a storm", "in early spring", "when the tide turns", "on request")
_HEADER = ["Number", "Who", "Task", "Item", "Count", "Hall", "Cost", "When"]
_COLUMN_EDGES = (30, 70, 160, 210, 260, 300, 330, 380, 580)
_ROWS_A_PAGE = 40


class Section(NamedTuple):
    """About 1.2 kB of text."""

    heading: str
    paragraphs: list[str]

    @property
    def html(self) -> str:
        return f"<h2>{self.heading}</h2>{self.body_html}"

    @property
    def body_html(self) -> str:
        return "".join(f"<p>{paragraph}</p>" for paragraph in self.paragraphs)

    @property
    def markdown(self) -> str:
        return "\n\n".join([f"## {self.heading}", *self.paragraphs])


Table = list[list[str | int | float]]  # Its header is its first row.


def prose(dice: random.Random, sentences: int = 6) -> str:
    return " ".join(
        f"{dice.choice(_SUBJECTS)} {dice.choice(_VERBS)} {dice.randrange(2, 900)} "
        f"{dice.choice(_OBJECTS)} in hall {dice.randrange(1, 90)} {dice.choice(_TIMES)}."
        for _ in range(sentences)
    )


def sections(count: int, fact: str) -> list[Section]:
    dice = random.Random(count)
    found = [Section(f"Round {n + 1}", [prose(dice) for _ in range(3)]) for n in range(count)]
    found[2 * count // 3].paragraphs.append(fact)
    return found


def table(rows: int, fact: str) -> Table:
    dice = random.Random(rows)
    found: Table = [list(_HEADER)]
    for number in range(1, rows + 1):
        words = [dice.choice(choices) for choices in (_SUBJECTS, _VERBS, _OBJECTS)]
        figures = [dice.randrange(2, 900), dice.randrange(1, 90), dice.randrange(10**6) / 100]
        found.append([number, *words, *figures, dice.choice(_TIMES)])
    found[1 + 2 * rows // 3][-1] = fact
    return found


def page(seed: str, size: int, fact: str) -> str:
    """About `size` bytes of HTML, nearly all of it content, with `fact` two thirds down."""
    dice = random.Random(seed)
    sections: list[str] = []
    while size > 0 or not sections:
        paragraphs = "".join(f"<p>{prose(dice)}</p>" for _ in range(3))
        sections.append(f"<h2>Round {len(sections) + 1}</h2>{paragraphs}")
        size -= len(sections[-1])
    sections.insert(2 * len(sections) // 3, f"<p>{fact}</p>")
    return (
        f"<!doctype html><html><head><title>Depot notes {seed}</title></head><body>"
        f"<main><article><h1>Depot notes</h1>{''.join(sections)}</article></main></body></html>"
    )


def report(seed: str, pages: int, fact: str) -> bytes:
    """A PDF of full pages, with `fact` two thirds through."""
    dice = random.Random(seed)
    texts = [prose(dice, 48) for _ in range(pages)]
    texts[2 * pages // 3] = f"{fact} {texts[2 * pages // 3]}"
    lines = [
        [("Sans", 10, 60, 740 - 13 * n, line) for n, line in enumerate(wrap(text, 95))]
        for text in texts
    ]
    return bytes(pdf(lines))


def ruled_report(rows: Table) -> bytes:
    """A PDF with a ruled table on each page."""
    drawing = canvas()
    for start in range(1, len(rows), _ROWS_A_PAGE):
        shown = [rows[0], *rows[start : start + _ROWS_A_PAGE]]
        levels = [800 - 18 * n for n in range(len(shown) + 1)]
        drawing.setFont("Helvetica", 7)
        drawing.grid(_COLUMN_EDGES, levels)
        for row, (_, bottom) in zip(shown, pairwise(levels), strict=True):
            for value, left in zip(row, _COLUMN_EDGES, strict=False):
                drawing.drawString(left + 3, bottom + 6, str(value))
        drawing.showPage()
    return drawing.getpdfdata()


def markdown(parts: list[Section]) -> str:
    return "\n\n".join(["# Depot notes", *(part.markdown for part in parts)])


def plain_text(parts: list[Section]) -> str:
    paragraphs = (text for part in parts for text in (part.heading, *part.paragraphs))
    return "\n\n".join("\n".join(wrap(text)) for text in paragraphs)


def csv(rows: Table) -> str:
    return "\n".join(",".join(map(str, row)) for row in rows)


def json_records(rows: Table) -> str:
    """On one line, as an API sends it."""
    return json.dumps([dict(zip(rows[0], row, strict=True)) for row in rows[1:]])


def notebook(parts: list[Section]) -> str:
    cells = []
    for number, part in enumerate(parts):
        forms = {"text/html": f"<table><tr><th>Round<th>Left<tr><td>{number}<td>3</table>"}
        output = {"output_type": "execute_result", "data": forms | {"text/plain": "3"}}
        cells.append({"cell_type": "markdown", "source": part.markdown})
        cells.append({"cell_type": "code", "source": f"stock({number})", "outputs": [output]})
    return json.dumps({"cells": cells, "metadata": {}, "nbformat": 4}, indent=1)


def rss(parts: list[Section]) -> str:
    items = "".join(
        f"<item><title>{part.heading}</title><link>https://depot.example/{number}</link>"
        "<pubDate>Wed, 04 Mar 2026 09:00:00 GMT</pubDate>"
        f"<description><![CDATA[{part.body_html}]]></description></item>"
        for number, part in enumerate(parts)
    )
    return f'<rss version="2.0"><channel><title>Depot notes</title>{items}</channel></rss>'
