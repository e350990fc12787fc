"""How much of a page a call wants, and what it may cost."""

from dataclasses import dataclass, field

from mcpsurfr.page import Page


@dataclass(frozen=True, slots=True)
class Scope:
    """The defaults suit a search. Calls with equal scopes share a reading."""

    first_page: int = 1  # Of a PDF.
    whole: bool = False  # A PDF is read for as long as `deadline` allows.
    browser: bool = False  # A page that is empty without its script may be rendered.
    guessed: bool = False  # Nothing links to it, so its refusal says nothing about the site.
    deadline: float = field(default=0, compare=False)  # By `time.monotonic`.

    def is_met_by(self, page: Page) -> bool:
        """Whether a page that was read from its start will do."""
        if page.last_page == page.page_count:
            return not page.page_count or self.first_page <= page.page_count
        return self.first_page <= page.last_page and not self.whole
