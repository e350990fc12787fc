"""Whether a page only repeats another. One that says anything else, however little, does not."""

from collections.abc import Mapping

from mcpsurfr import urls
from mcpsurfr.page import Page
from mcpsurfr.rank.terms import Terms

# What a mirror may add before or after the text, such as a credit, as a share of the page.
_CREDIT_SHARE = 0.05


class Duplicates:
    """Remembers what it has compared, since it is asked again whenever a page arrives."""

    def __init__(self) -> None:
        self._known: dict[tuple[str, str], bool] = {}

    def repeats(self, key: str, page: Page, others: Mapping[str, Page], terms: Terms) -> bool:
        for other_key, other in others.items():
            if (key, other_key) not in self._known:
                self._known[key, other_key] = repeats(page, other, terms)
        return any(self._known[key, other_key] for other_key in others)


def repeats(page: Page, original: Page, terms: Terms) -> bool:
    if urls.identity(page.url) == urls.identity(original.url):
        return True
    # A mirror has a title of its own.
    texts = [block.text for block in page.blocks if block.main and block.level != 1]
    if not texts or not any(texts[len(texts) // 2] == block.text for block in original.blocks):
        return False
    known = {block.text for block in original.blocks}
    shared = [number for number, text in enumerate(texts) if text in known]
    first, last = shared[0], shared[-1]
    # In the same order, since the same values under other headings are another answer.
    remaining = (block.text for block in original.blocks)
    if not all(text in remaining for text in texts[first : last + 1]):
        return False
    added = " ".join(texts[:first] + texts[last + 1 :])
    if not added:
        return True
    # If the original also has text that this page lacks, one may have replaced the other.
    own = set(texts)
    return (
        len(added) <= _CREDIT_SHARE * sum(map(len, texts))
        and all(b.text in own for b in original.blocks if b.main and b.level != 1)
        and not any(character.isdigit() for character in added)
        and not terms.share_in([added])
    )
