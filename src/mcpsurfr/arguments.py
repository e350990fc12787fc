"""What each call takes, read as models and people really write it, and refused past its limits."""

import ast
import json
import re
import unicodedata
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Annotated, Any, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    WithJsonSchema,
    WrapValidator,
)
from pydantic.json_schema import SkipJsonSchema
from pydantic_core import ErrorDetails

from mcpsurfr import backends, regions, urls
from mcpsurfr.faults import SearchError
from mcpsurfr.results import Filters, Recency
from mcpsurfr.text import one_line

MAX_QUERY_CHARS = 2_000
MAX_KEYWORDS = 20
MAX_TERMS = 10
MAX_RESULTS = 50
MAX_DOMAINS = 20
MIN_TOKENS, DEFAULT_TOKENS, MAX_TOKENS = 100, 800, 16_000

BACKENDS = ("auto", *backends.NAMES)
_QUOTED_LIST = re.compile(r"""\[(?:\s*+(?:'[^'\\]*+'|"[^"\\]*+")\s*+,?)++\s*+\]""")


def _text(value: str) -> str:
    if len(value) > MAX_QUERY_CHARS:
        raise ValueError(f"has {len(value):,} characters; the limit is {MAX_QUERY_CHARS:,}")
    if not (text := one_line(value)):
        raise ValueError("is empty; give the question or the words to search for")
    return text


def _backend(value: str) -> str:
    name = value.strip().lower()
    if name not in BACKENDS:
        raise ValueError(f"{value[:40]!r} is unknown; use one of {', '.join(BACKENDS)}")
    return name


def _list(separators: str, limit: int) -> Callable[[object], object]:
    """Reads a list that may have been written out in a string, or sent as one string."""

    def parse(value: object) -> object:
        if isinstance(value, str) and value.lstrip().startswith("["):
            value = _written_list(value.strip())
        if isinstance(value, str):
            value = re.split(f"[{separators}]", value)
        items = value if isinstance(value, list | tuple) else [value]
        items = [item for item in items if not _blank(item)]
        if len(items) > limit:
            raise ValueError(f"has {len(items)} items; the limit is {limit}")
        return items

    return parse


def _written_list(text: str) -> object:
    """The list, if `text` is one in JSON or with Python's quotes."""
    with suppress(ValueError, RecursionError):
        return json.loads(text)
    if _QUOTED_LIST.fullmatch(text):
        with suppress(SyntaxError, ValueError):
            return ast.literal_eval(text)
    return text


def _blank(value: object) -> bool:
    return value is None or (isinstance(value, str) and not value.strip())


def _distinct(items: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(items))


def _lowered(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


def _whole(low: int, high: int) -> WrapValidator:
    def check(sent: object, as_int: Callable[[object], int]) -> int:
        value = as_int(unicodedata.normalize("NFKC", sent) if isinstance(sent, str) else sent)
        if not low <= value <= high:
            raise ValueError(f"is {value}; it must be from {low:,} to {high:,}")
        return value

    return WrapValidator(check)


Text = Annotated[str, AfterValidator(_text)]
Switch = Annotated[bool, BeforeValidator(_lowered)]
Count = Annotated[int, _whole(1, MAX_RESULTS)]
Backend = Annotated[str, AfterValidator(_backend)]
Domains = Annotated[
    tuple[Annotated[str, AfterValidator(urls.domain)], ...],
    BeforeValidator(_list(r",;\s", MAX_DOMAINS)),
]


class Arguments(BaseModel):
    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True, defer_build=True)

    # What was sent that this call does not take, for the reply to mention.
    ignored: SkipJsonSchema[tuple[str, ...]] = ()

    @classmethod
    def parse(cls, sent: Mapping[str, Any], **fixed: object) -> Self:
        """`fixed` is what a shortcut decides for its caller."""
        taken = cls.model_fields.keys() - fixed.keys()
        given = {name: value for name, value in sent.items() if not _blank(value)}
        ignored = [one_line(name[:30]) for name in given if name not in taken]
        try:
            return cls.model_validate(given | fixed | {"ignored": ignored[:5]})
        except ValidationError as error:
            faults = [fault for fault in error.errors() if fault["type"] != "none_required"]
            sentences = list(map(_explained, faults[:3]))
            if ignored:
                sentences.append(f"Unknown arguments: {', '.join(ignored[:5])}.")
            raise SearchError(" ".join(sentences)) from None

    @property
    def notes(self) -> tuple[str, ...]:
        return (f"unknown arguments ignored: {', '.join(self.ignored)}",) if self.ignored else ()

    @property
    def filters(self) -> Filters:
        return Filters()


def _explained(error: ErrorDetails) -> str:
    if error["type"] in ("missing", "too_short"):
        return f"{error['loc'][0]}: is empty or missing, and is required."
    cause = error["msg"].removeprefix("Value error, ").removeprefix("Input ")
    return f"{error['loc'][0]}: {cause.rstrip('.')}."


class _Filtered(Arguments):
    recency: Annotated[Recency | SkipJsonSchema[None], BeforeValidator(_lowered)] = None
    region: Annotated[str, AfterValidator(regions.parse)] | SkipJsonSchema[None] = Field(
        None, description="e.g. us-en, ja-JP"
    )
    include_domains: Domains = ()
    exclude_domains: Domains = ()
    news: Switch = False

    @property
    def filters(self) -> Filters:
        return Filters(
            self.recency, self.region, self.include_domains, self.exclude_domains, self.news
        )


class Search(_Filtered):
    query: Text = Field(description="One question, in plain words")
    keywords: Annotated[tuple[Text, ...], BeforeValidator(_list(",;、，\n", MAX_KEYWORDS))] = Field(
        (),
        description="3-6 words likely to stand in the answer: synonyms, exact names, units. "
        "Add English ones when sources may be English",
    )
    backend: Annotated[Backend, WithJsonSchema({"type": "string", "enum": list(BACKENDS)})] = "auto"
    max_tokens: Annotated[int, _whole(MIN_TOKENS, MAX_TOKENS)] = DEFAULT_TOKENS


class PageSearch(Arguments):
    query: Text
    num_results: Count = Field(10, description="Results to consider")
    top_k: Count = Field(5, description="Pages to return")
    include_urls: Switch = True
    backend: SkipJsonSchema[Backend] = "auto"


class Topic(Arguments):
    search_terms: Annotated[
        tuple[Text, ...],
        BeforeValidator(_list("\n", MAX_TERMS)),
        Field(min_length=1),
        AfterValidator(_distinct),
    ]
    num_results_per_term: Count = 10
    top_k_per_term: Count = 3
    include_urls: Switch = True
    backends: SkipJsonSchema[tuple[Backend, ...]] = ("auto",)
    passages: SkipJsonSchema[bool] = False


class Research(Topic, _Filtered):
    backends: Annotated[
        tuple[Backend, ...],
        BeforeValidator(_list(r",;\s", len(BACKENDS))),
        AfterValidator(lambda names: _distinct(names) or ("auto",)),
    ] = Field(("auto",), description="As in search")
    passages: Switch = Field(False, description="Best passages in place of whole pages")


class Read(Arguments):
    url: Annotated[str, AfterValidator(urls.parse)]
    query: Text | SkipJsonSchema[None] = Field(None, description="Return only what answers this")
    follow: Switch = Field(False, description="With query: also search linked pages of the site")
    outline: Switch = Field(False, description="List sections and anchors")
    max_tokens: Annotated[int, _whole(MIN_TOKENS, MAX_TOKENS)] | SkipJsonSchema[None] = None
    offset: Annotated[int, _whole(0, 10**9)] = 0

    @property
    def notes(self) -> tuple[str, ...]:
        notes = list(super().notes)
        if self.query and self.offset:
            notes.append("offset ignored: a query searches the whole page")
        if self.query and self.outline:
            notes.append("outline ignored: it takes no query")
        if self.follow and not self.query:
            notes.append("follow ignored: it needs a query")
        return tuple(notes)
