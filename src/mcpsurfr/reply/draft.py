"""A reply in the making: the spans chosen of each document, kept within a budget."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from mcpsurfr import urls
from mcpsurfr.rank.document import Document
from mcpsurfr.rank.spans import Span, joined
from mcpsurfr.reply.layout import Layout
from mcpsurfr.reply.quotes import anchor_of, quotes
from mcpsurfr.results import Citation

# The share of the budget that one source takes.
Cost = Callable[[Citation], float]


@dataclass(frozen=True, slots=True)
class Excerpt:
    document: Document
    spans: Sequence[Span]  # The first is in the section that its address should lead to.


def citations_of(excerpts: Sequence[Excerpt]) -> tuple[Citation, ...]:
    """One for each page, even if several questions have each made a document of it."""
    draft = Draft(lambda _: 0, None)
    documents: dict[tuple[str, bool], Document] = {}
    for excerpt in excerpts:
        key = urls.identity(excerpt.document.page.url), excerpt.document.is_snippet
        document = documents.setdefault(key, excerpt.document)
        if document.page.blocks == excerpt.document.page.blocks:
            draft.add(document, excerpt.spans)
    return draft.citations


class Draft:
    def __init__(self, cost: Cost, most_sources: int | None) -> None:
        self._cost = cost
        self._most_sources = most_sources
        self._layouts: dict[Document, Layout] = {}
        self._spans: dict[Document, list[Span]] = {}
        self._leads: dict[Document, Span] = {}
        self._citations: dict[str, Citation] = {}  # By the page's URL, best first.
        self._costs: dict[str, float] = {}

    @property
    def citations(self) -> tuple[Citation, ...]:
        return tuple(self._citations.values())

    @property
    def excerpts(self) -> list[Excerpt]:
        return [Excerpt(each, [lead, *self._spans[each]]) for each, lead in self._leads.items()]

    @property
    def room(self) -> float:
        return 1 - sum(self._costs.values())

    def layout(self, document: Document) -> Layout:
        if document not in self._layouts:
            self._layouts[document] = Layout(document)
        return self._layouts[document]

    def cites(self, document: Document) -> bool:
        return document.page.url in self._citations

    def has(self, document: Document, spans: Sequence[Span]) -> bool:
        chosen = self._spans.get(document, [])
        return joined([*chosen, *spans]) == chosen

    def cost_of(self, document: Document, spans: Sequence[Span]) -> float:
        """The share of the budget that adding them would take."""
        citation = self._citation(document, spans)
        return self._cost(citation) - self._costs.get(document.page.url, 0)

    def add(self, document: Document, spans: Sequence[Span], *, within: float = 1) -> bool:
        """Adds them if they fit, in no more than `within` of the budget. The first span leads."""
        url = document.page.url
        if not self.cites(document) and len(self._citations) == self._most_sources:
            return False
        citation = self._citation(document, spans)
        cost = self._cost(citation)
        if cost - self._costs.get(url, 0) > min(within, self.room):
            return False
        self._leads.setdefault(document, spans[0])
        self._spans[document] = joined([*self._spans.get(document, []), *spans])
        self._citations[url], self._costs[url] = citation, cost
        return True

    def _citation(self, document: Document, spans: Sequence[Span]) -> Citation:
        """A snippet comes last, so that its label cannot be read as that of the page's words."""
        page, layout = document.page, self.layout(document)
        written = quotes(layout, joined([*self._spans.get(document, []), *spans]))
        known = self._citations.get(page.url)
        others = [q for q in known.quotes if q.snippet != document.is_snippet] if known else []
        if known and document.is_snippet:
            return replace(known, quotes=(*others, *written))
        address, _, fragment = page.url.partition("#")
        anchor = anchor_of(layout, self._leads.get(document, spans[0]).block)
        # An app's route stays, since it is what names the page.
        url = address + anchor if anchor and not fragment.startswith(("/", "!")) else page.url
        return Citation(url, page.title, page.date, (*written, *others))
