"""The inline content of the block that is being gathered."""

from collections.abc import Callable

from turbohtml import Element

from mcpsurfr.extract.html import inline
from mcpsurfr.extract.html.inline import CODE, CODE_END, LINK, STRUCK, STRUCK_END
from mcpsurfr.extract.links import Resolver

# What to do at an element's end, or None if its content is not to be walked.
Leave = Callable[[], None] | None


def nothing() -> None:
    pass


class InlineRun:
    def __init__(self, resolver: Resolver) -> None:
        self.resolver = resolver
        self.parts: list[str] = []
        self.link_end = ""  # Set inside a link.
        self.struck = False

    def take(self, line_break: str) -> tuple[str, str, int]:
        """Ends the run of inline content. An open link or deletion carries on into the next."""
        parts = self.parts
        gathered = "".join(parts)
        parts.clear()
        if self.link_end:
            parts.append(LINK)
            if gathered == LINK:
                return "", "", 0
            gathered += self.link_end
            if not self.resolver.can_afford(len(self.link_end)):
                self.link_end = inline.link_end("")
        if self.struck:
            parts.insert(0, STRUCK)
            gathered += STRUCK_END
        return inline.written(gathered, line_break)

    def space(self) -> None:
        self.parts.append(" ")

    def enter_link(self, url: str) -> Leave:
        if self.link_end:
            return nothing
        self.link_end = inline.link_end("" if url.startswith("#") else url)
        self.parts.append(LINK)
        return self.leave_link

    def leave_link(self) -> None:
        if self.parts[-1] == LINK:
            self.parts.pop()
        else:
            self.parts.append(self.link_end)
        self.link_end = ""

    def enter_deletion(self) -> Leave:
        if self.struck:
            return nothing
        self.struck = True
        self.parts.append(STRUCK)
        return self.leave_deletion

    def leave_deletion(self) -> None:
        self.parts.append(STRUCK_END)
        self.struck = False

    def quotation_mark(self) -> None:
        self.parts.append('"')

    def code(self, element: Element, text: str) -> None:
        link = element.select_one("a[href]")
        self.parts.append(" " * text[0].isspace())
        leave = self.enter_link(self.resolver.resolve(link.attr("href") or "")) if link else None
        self.parts.append(CODE + " ".join(text.split()) + CODE_END)
        if leave:
            leave()
        self.parts.append(" " * text[-1].isspace())
