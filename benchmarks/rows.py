"""What `benchmarks.interfaces` times: each tool, and `read_url` on each file type."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from benchmarks import documents, office
from benchmarks.client import TRANSPORTS, Message
from benchmarks.suite import Case

FILES_HOST = "files.example"
ANSWER = "Marta Lindqvist"
# The Python interface's names for the tools that it and the command line have.
METHODS = {"search": "search", "read_url": "read", "deep_research": "research"}

_QUERY = {"query": "Who keeps the key to the lighthouse?"}
_FACT = f"The key to the lighthouse is kept by {ANSWER}."


@dataclass(frozen=True)
class Kind:
    """A type of file, in a small size and a large one."""

    suffix: str
    write: Callable[[Any], str | bytes]
    content: Callable[[int, str], Any] = documents.sections
    sizes: tuple[int, int] = (15, 800)
    unit: str = "sections"


@dataclass(frozen=True)
class File:
    kind: Kind
    size: int

    def body(self) -> str | bytes:
        return self.kind.write(self.kind.content(self.size, _FACT))

    def __str__(self) -> str:
        return f"{self.size:,} {self.kind.unit}"


@dataclass(frozen=True)
class Row:
    tool: str = "search"
    arguments: Message = field(default_factory=dict)
    suite: str = "web"
    questions: int = 1  # Research takes them in one call, other tools in simultaneous ones.
    repeated: bool = False
    file: File | None = None

    @property
    def is_research(self) -> bool:
        return self.tool.startswith("deep_research")

    def calls(self, cases: Iterator[Case], number: int) -> list[Message]:
        """With questions from `cases`, or an address that no other `number` gives."""
        if self.file:
            url = f"https://{FILES_HOST}/{number}/notes.{self.file.kind.suffix}"
            return [{"url": url, **self.arguments}]
        asked = [case.question for case in islice(cases, self.questions)]
        if self.is_research:
            return [{"search_terms": asked, **self.arguments}]
        return [{"query": question} for question in asked]

    def is_offered(self, via: str) -> bool:
        if via in TRANSPORTS:
            return True
        one_call = self.questions == 1 or self.is_research
        return self.tool in METHODS and (via == "python" or (one_call and not self.repeated))


def _html(kilobytes: int, fact: str) -> str:
    return documents.page("html", 1000 * kilobytes, fact)


def _pdf(pages: int, fact: str) -> bytes:
    return documents.report("pdf", pages, fact)


def _of_rows(suffix: str, write: Callable[[documents.Table], str | bytes]) -> Kind:
    return Kind(suffix, write, documents.table, (100, 10_000), "rows")


KINDS = {
    "html": Kind("html", str, _html, (20, 5_000), "kB"),
    "pdf": Kind("pdf", bytes, _pdf, (5, 300), "pages"),
    "pdf-tables": Kind("pdf", documents.ruled_report, documents.table, (100, 4_000), "rows"),
    "docx": Kind("docx", office.word),
    "odt": Kind("odt", office.open_text),
    "rtf": Kind("rtf", office.rtf),
    "xlsx": _of_rows("xlsx", office.workbook),
    "xls": _of_rows("xls", office.old_workbook),
    "ods": _of_rows("ods", office.open_workbook),
    "pptx": Kind("pptx", office.slides, sizes=(15, 300), unit="slides"),
    "odp": Kind("odp", office.open_slides, sizes=(15, 300), unit="slides"),
    "epub": Kind("epub", office.book),
    "notebook": Kind("ipynb", documents.notebook),
    "rss": Kind("xml", documents.rss, unit="entries"),
    "markdown": Kind("md", documents.markdown),
    "text": Kind("txt", documents.plain_text),
    "json": _of_rows("json", documents.json_records),
    "csv": _of_rows("csv", documents.csv),
}


def _reads() -> Iterator[tuple[str, Row]]:
    for name, kind in KINDS.items():
        small, large = (File(kind, size) for size in kind.sizes)
        yield f"{name}-small", Row("read_url", file=small)
        if name in ("html", "pdf"):
            yield f"{name}-large", Row("read_url", file=large)
        if name == "html":
            yield "html-large-outline", Row("read_url", {"outline": True}, file=large)
            yield "html-small-query", Row("read_url", _QUERY, file=small)
        yield f"{name}-large-query", Row("read_url", _QUERY, file=large)


ROWS = {
    "search": Row(),
    "search-ja": Row(suite="ja"),
    "search-again": Row(repeated=True),
    "search-8-at-once": Row(questions=8),
    "rag_search_ddgs": Row("rag_search_ddgs"),
    "rag_search_google": Row("rag_search_google"),
    **{f"deep_research-{n}": Row("deep_research", questions=n) for n in (1, 5, 10)},
    **{
        f"deep_research-passages-{n}": Row("deep_research", {"passages": True}, questions=n)
        for n in (1, 5)
    },
    "deep_research_ddgs-5": Row("deep_research_ddgs", questions=5),
    "deep_research_google-5": Row("deep_research_google", questions=5),
    **dict(_reads()),
}
