"""Leaves out passages that look like the answer and are about something else."""

from collections.abc import Sequence

from mcpsurfr.rank import names, versions
from mcpsurfr.rank.cascade import Ranked
from mcpsurfr.rank.terms import Terms
from mcpsurfr.reply.layout import Layouts
from mcpsurfr.structure import Section


def in_scope(ranked: Sequence[Ranked], terms: Terms, layouts: Layouts) -> list[Ranked]:
    # Furniture that ranks first in spite of what it is was asked for.
    if not _is_furniture(ranked[0]):
        ranked = [entry for entry in ranked if not _is_furniture(entry)]
    kept = _without_other_entries(ranked, terms.question, layouts)
    return _from_one_version(kept, terms.question)


def _is_furniture(entry: Ranked) -> bool:
    return entry.document.index.furniture[entry.number]


def _without_other_entries(
    ranked: Sequence[Ranked], question: str, layouts: Layouts
) -> list[Ranked]:
    """When the best passage is in the entry of a function or a setting that the question names,
    another entry's "Added in" or "Default" can only mislead, unless it speaks of the first."""
    asked = names.names_in(question)

    def trail(entry: Ranked) -> list[Section]:
        return layouts[entry.document].trail(entry.spans[0].block)

    def is_named(entry: Ranked) -> bool:
        return any(names.is_called(s.name, name) for s in trail(entry) for name in asked)

    def is_another_entry(entry: Ranked) -> bool:
        in_an_entry = any(s.is_definition or names.names_in(s.name) for s in trail(entry))
        text = entry.document.with_context(entry.number)
        # The question may name it too, by an ordinary word such as `timeout`.
        also_asked = any(
            names.mentions(question, [section.name.partition("(")[0].strip("` ")])
            for section in trail(entry)
            if section.is_definition
        )
        return in_an_entry and not (also_asked or is_named(entry) or names.mentions(text, asked))

    if not is_named(ranked[0]):
        return list(ranked)
    return [entry for entry in ranked if not is_another_entry(entry)]


def _from_one_version(ranked: list[Ranked], question: str) -> list[Ranked]:
    """Of a page's versions, the one that was asked for leads, or else the one that answers best.

    The others may add a sentence that differs, but no part of a list or a table.
    """
    pages = list({entry.document.page.url: entry.document.page for entry in ranked}.values())
    asked_for = {page.url for page in versions.asked_for(question, pages)}
    keys = {page.url: versions.family(page) for page in pages}
    leaders: dict[tuple[str, str], Ranked] = {}
    for entry in sorted(ranked, key=lambda entry: entry.document.page.url not in asked_for):
        leaders.setdefault(keys[entry.document.page.url], entry)

    kept = []
    for entry in ranked:
        page = entry.document.page
        leader = leaders[keys[page.url]]
        if page.url == leader.document.page.url or page.url in asked_for:
            kept.append(entry)
        elif not any(page.blocks[span.block].groups for span in entry.spans):
            kept.append(entry._replace(share=min(entry.share, leader.share / 2)))
    return sorted(kept, key=lambda entry: -entry.share)
