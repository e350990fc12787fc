"""Passages that repeat a page's topic and say nothing: menus, pagers, link lists and references."""

import re
from collections.abc import Sequence

from mcpsurfr.page import Block, Page
from mcpsurfr.rank.passages import Passage
from mcpsurfr.rank.terms import Terms
from mcpsurfr.structure import Section

# With more of its text in links than this, a passage only points elsewhere. Half as much is
# enough outside the main content.
_MOSTLY_LINKS = 0.7
_POINTING_SECTION = re.compile(
    r"[\d. ]{0,12}(?:references|bibliography|citations|works cited|further reading|external links"
    r"|see also|(?:table of )?contents|related (?:articles|posts|links|topics|stories)"
    r"|einzelnachweise|literatur|weblinks|siehe auch|referencias|bibliografía|enlaces externos"
    r"|véase también|(?:notes et )?références|bibliographie|liens externes|voir aussi|примечания"
    r"|литература|ссылки|出典|参考文献|關連項目|関連項目|外部リンク|目次|参考资料|外部链接|参见|각주)",
    re.IGNORECASE,
)
_COPYRIGHT = re.compile(r"©|\bcopyright (?:\(c\) )?\d{4}|all rights reserved", re.IGNORECASE)
_CREDIT = re.compile(r"\b(?:powered by|built with|created using)\b", re.IGNORECASE)
_ABOUT_COPYRIGHT = re.compile(r"©|copyright|licen[cs]e|著作権|版权", re.IGNORECASE)
_PAGER = re.compile(
    r"\W{0,4}(?:prev(?:ious)?|next|前へ|次へ|戻る|上一页|下一页|zurück|weiter)\W{0,4}(?:$|[:|«»←→])",
    re.IGNORECASE,
)
_PAGER_BLOCKS = 4
_SHORT_LINE = 200


def furniture(
    page: Page, sections: Sequence[Section], passages: Sequence[Passage], terms: Terms
) -> list[bool]:
    """A section or a notice that the question asks about is none."""
    question = terms.question.lower()
    pointing: list[bool] = []
    for section in sections:
        named = bool(_POINTING_SECTION.fullmatch(section.name))
        inherited = section.parent is not None and pointing[section.parent]
        pointing.append(inherited or (named and section.name.lower() not in question))
    notices = not _ABOUT_COPYRIGHT.search(question)

    def is_furniture(passage: Passage) -> bool:
        blocks = [page.blocks[span.block] for span in passage.spans]
        linked = sum(block.link_chars for block in blocks) / sum(len(b.text) for b in blocks)
        return (
            (passage.section is not None and pointing[passage.section])
            or linked > (_MOSTLY_LINKS if blocks[0].main else _MOSTLY_LINKS / 2)
            or (len(blocks) <= _PAGER_BLOCKS and any(map(_is_pager, blocks)))
            or (notices and all(map(_is_notice, blocks)))
        )

    return list(map(is_furniture, passages))


def _is_pager(block: Block) -> bool:
    """A manual may also list an option or a key that is called `next`."""
    opening = block.header + block.text[:40]
    may_be = not block.main or ("Prev" in opening and "Next" in opening)
    return may_be and bool(_PAGER.match(block.header or block.text))


def _is_notice(block: Block) -> bool:
    if len(block.text) >= _SHORT_LINE:
        return False
    # The search is slow, and few blocks pass this.
    may_reserve = "©" in block.text or "right" in block.text.lower()
    if may_reserve and _COPYRIGHT.search(block.text):
        return True
    return not block.main and bool(_CREDIT.search(block.text))
