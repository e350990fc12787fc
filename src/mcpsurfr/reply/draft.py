"""A reply in the making: the spans chosen of each document, kept within a budget."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from mcpsurfr import urls
from mcpsurfr.rank.document import Document
from mcpsurfr.rank.spans import Span, joined, size_of
from mcpsurfr.reply.layout import Layout, Layouts
from mcpsurfr.reply.quotes import anchor_of, quotes
from mcpsurfr.results import Citation


@dataclass(frozen=True, slots=True)
class Excerpt:
    """What a reply quotes of one document."""

    document: Document
    spans: Sequence[Span]  # In page order.
    best_block: int  # Its address leads to the section of this block.
    worth: float


def citations_of(excerpts: Sequence[Excerpt], *, links: bool = False) -> tuple[Citation, ...]:
    """One for each page, even if several questions have each made a document of it."""
    draft = Draft(lambda _: 0, links=links)
    documents: dict[tuple[str, bool], Document] = {}
    for excerpt in excerpts:
        key = urls.identity(excerpt.document.page.url), excerpt.document.is_snippet
        document = documents.setdefault(key, excerpt.document)
        if document.page.blocks == excerpt.document.page.blocks:
            best = next(span for span in excerpt.spans if span.block == excerpt.best_block)
            draft.add(draft.layouts[document], [best, *excerpt.spans])
    return draft.citations


class Draft:
    """`cost` gives the share of the budget that a source takes."""

    def __init__(
        self, cost: Callable[[Citation], float], most_sources: int | None = None, *, links: bool
    ) -> None:
        self.layouts = Layouts()
        self._cost = cost
        self._most_sources = most_sources
        self._links = links
        self._excerpts: dict[Layout, Excerpt] = {}
        self._citations: dict[str, Citation] = {}  # By the page's URL.
        self._costs: dict[str, float] = {}

    @property
    def citations(self) -> tuple[Citation, ...]:
        return tuple(self._citations.values())

    @property
    def excerpts(self) -> list[Excerpt]:
        """Best first."""
        return sorted(self._excerpts.values(), key=lambda excerpt: -excerpt.worth)

    @property
    def room(self) -> float:
        return 1 - sum(self._costs.values())

    def cites(self, layout: Layout) -> bool:
        return layout.page.url in self._citations

    def missing_bytes(self, layout: Layout, spans: Sequence[Span]) -> int:
        """How much of them the reply lacks."""
        blocks = {span.block for span in spans}
        known = self._excerpts.get(layout)
        had = [span for span in known.spans if span.block in blocks] if known else []
        with_them = sum(size_of(layout.page, span) for span in joined([*had, *spans]))
        return with_them - sum(size_of(layout.page, span) for span in had)

    def add(
        self, layout: Layout, spans: Sequence[Span], *, worth: float = 0, within: float = 1
    ) -> bool:
        """Adds them if they fit, in no more than `within` of the budget. `worth` is the first's."""
        url = layout.page.url
        if not self.cites(layout) and len(self._citations) == self._most_sources:
            return False
        excerpt = self._excerpts.get(layout) or Excerpt(layout.document, (), spans[0].block, worth)
        if worth > excerpt.worth:
            excerpt = replace(excerpt, best_block=spans[0].block, worth=worth)
        excerpt = replace(excerpt, spans=joined([*excerpt.spans, *spans]))
        citation = self._citation(layout, excerpt)
        cost = self._cost(citation)
        if cost - self._costs.get(url, 0) > min(within, self.room):
            return False
        self._excerpts[layout], self._citations[url], self._costs[url] = excerpt, citation, cost
        return True

    def _citation(self, layout: Layout, excerpt: Excerpt) -> Citation:
        """A snippet comes last, so that its label cannot be read as that of the page's words."""
        page, is_snippet = layout.page, layout.document.is_snippet
        written = quotes(layout, excerpt.spans, links=self._links)
        known = self._citations.get(page.url)
        others = [quote for quote in known.quotes if quote.snippet != is_snippet] if known else []
        if known and is_snippet:
            return replace(known, quotes=(*others, *written))
        address, _, fragment = page.url.partition("#")
        anchor = anchor_of(layout, excerpt.best_block)
        # An app's route stays, since it is what names the page.
        url = address + anchor if anchor and not fragment.startswith(("/", "!")) else page.url
        return Citation(url, page.title, page.date, (*written, *others))
