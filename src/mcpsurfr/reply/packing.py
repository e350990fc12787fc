"""Fills a budget with a few whole excerpts, the likeliest to answer first."""

from collections.abc import Sequence

from mcpsurfr.rank.cascade import Ranked
from mcpsurfr.rank.terms import Terms
from mcpsurfr.reply import context
from mcpsurfr.reply.draft import Cost, Draft, Excerpt

P = {"leaders": 2, "group": 0.6, "floor": 0.01}


def pack(
    ranked: Sequence[Ranked], terms: Terms, cost: Cost, most_sources: int | None = None
) -> list[Excerpt]:
    draft = Draft(cost, most_sources)
    for place, (document, number, chance) in enumerate(ranked):
        if chance < P["floor"] * ranked[0].chance:
            break
        layout, spans = draft.layout(document), document.index.passages[number].spans
        if not draft.add(document, context.with_context(layout, spans)):
            continue
        if place < P["leaders"]:
            for group in context.groups_for(layout, spans):
                if draft.add(document, context.whole_group(layout, group), within=P["group"]):
                    break
    return draft.excerpts
