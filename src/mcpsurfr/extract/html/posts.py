"""The posts of a thread, from a page's markup: who wrote each, as what, and in reply to whom."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import islice

from turbohtml import Document, Element

from mcpsurfr.extract.html.authors import Author, Certainty, authors, name_in_byline, name_of
from mcpsurfr.extract.html.classes import Classes
from mcpsurfr.extract.html.drafts import Post, Role
from mcpsurfr.extract.html.measure import longer_than, neighbours
from mcpsurfr.extract.html.replies import parents

# How far above an author's name its post may be. More costs time on pages with no posts.
MAX_DEPTH = 12

_SCHEMA: dict[str, Role] = {
    "Question": "Question",
    "Answer": "Answer",
    "Comment": "Comment",
    "UserComments": "Comment",
    "DiscussionForumPosting": "Post",
    "SocialMediaPosting": "Post",
}
_ROLES: dict[str, Role] = {
    "question": "Question",
    "answer": "Answer",
    "comment": "Comment",
    "comtr": "Comment",
    "reply": "Reply",
    "post": "Post",
    "message": "Post",
    "msg": "Post",
}
_KINDS = "|".join(_ROLES)
_CLASS = re.compile(
    rf"(?:[a-z]{{1,12}}[-_]{{0,2}})??({_KINDS})"
    r"(?:[-_]{0,2}(?:item|wrap|wrapper|container|node|card|row|block|box|bit|entry))?"
)
_PART_OF_POST = re.compile(
    r"^(?:has|no|is|anonymous|last|first|new|add|edit|single|type|to|can|js-vote)[-_]"
)
_ID = re.compile(rf"(?:[a-z]{{1,8}}-)?({_KINDS}|p(?=\d{{3}}))[-_]?\d+")
_ACCEPTED = re.compile(
    r"(?<!not-)(?<!un)accepted(?!-answer-indicator)|best-?answer|(?:is|-)-solution"
)
_PLAIN_CLASS = re.compile(r" (?:comment|reply|post)(?:[-_]?item)? ")
_TITLES = "h1, h2, h3, h4, [class*=title] > a, a[class*=title], a > * > [class*=title]"
_BOXES = frozenset(
    ("div", "article", "li", "section", "tr", "table", "td", "details", "dl", "main")
)


@dataclass(frozen=True, slots=True)
class _Kind:
    role: Role
    look: str  # What the posts of one thread have in common.
    is_stated: bool  # By microdata.
    is_guess: bool = False  # Nothing calls it a post, so it is one only if such boxes nest.


_PLAIN_ARTICLE = _Kind("Post", "article", is_stated=False)


@dataclass(slots=True)
class _Found:
    element: Element
    kind: _Kind
    author: str = ""
    certainty: int = -1


def find_posts(document: Document, classes: Classes) -> dict[Element, Post]:
    """Also turns lists of posts into plain boxes, since a thread is not read as a list."""
    found = _in_threads(_with_authors(document, classes)) or _in_threads(_with_bylines(classes))
    if not found:
        return {}
    posts = _related(_without_parts(_with_anonymous(document, found)))
    for element in posts:
        for each in (element, *islice(element.ancestors, 2)):
            if isinstance(each, Element) and each.tag in ("li", "ul", "ol"):
                each.tag = "div"
        if element.tag == "details":
            for each in (element, *element.select(":scope > summary")):
                each.tag = "div"
    return posts


def _with_authors(document: Document, classes: Classes) -> list[_Found]:
    kinds: dict[Element, _Kind | None] = {}
    marks: dict[Element, list[Author]] = {}
    for author in authors(document, classes):
        holder = _holder(author, kinds)
        if not holder or kinds[holder] == _PLAIN_ARTICLE:
            holder = _unnamed_holder(author, kinds) or holder
        if holder:
            marks.setdefault(holder, []).append(author)
    if len(marks) < 2 and not any(map(_may_stand_alone, map(kinds.get, marks))):
        return []
    tags = {author.element.tag for own in marks.values() for author in own}
    order = {element: number for number, element in enumerate(document.iter_elements(tuple(tags)))}
    found = []
    for element, own in marks.items():
        own.sort(key=lambda author: (-author.certainty, order[author.element]))
        named = ((name, author) for author in own if (name := name_of(author, element)))
        if (best := next(named, None)) and (kind := kinds[element]):
            found.append(_Found(element, kind, best[0], best[1].certainty))
    return found


def _with_bylines(classes: Classes) -> list[_Found]:
    found = []
    for element in classes.matching(_PLAIN_CLASS):
        kind = _kind(element)
        if kind and (name := name_in_byline(element, needs_date=kind.role == "Post")):
            found.append(_Found(element, kind, name, Certainty.LOOSE))
    # One word over every box is a label.
    return found if len({post.author for post in found}) > 1 else []


def _may_stand_alone(kind: _Kind | None) -> bool:
    """A page's only "post" is its article."""
    return kind is not None and (kind.is_stated or kind.role != "Post")


def _holder(author: Author, kinds: dict[Element, _Kind | None]) -> Element | None:
    """The nearest box that is called a post. Microdata's own scope comes before any class."""
    is_property = author.element.attr("itemprop") is not None
    nearest = None
    for element in (author.element, *islice(author.element.ancestors, MAX_DEPTH)):
        if not isinstance(element, Element):
            break
        if element not in kinds:
            kinds[element] = _kind(element)
        if (kind := kinds[element]) and not kind.is_guess:
            if kind.is_stated:
                return nearest if nearest and not is_property else element
            nearest = nearest or element
            if not is_property:
                break
    return nearest


def _unnamed_holder(author: Author, kinds: dict[Element, _Kind | None]) -> Element | None:
    """The box in which a paragraph follows the author's line, whatever it is called."""
    line = author.element
    for box in islice(line.ancestors, 3 if author.certainty > Certainty.LOOSE else 0):
        if not isinstance(box, Element) or box.tag in ("p", "body"):
            break
        following = neighbours(line)[1]
        if box.tag in _BOXES and isinstance(following, Element) and following.tag == "p":
            guess = _Kind("Post", f"{box.tag} {box.attr('class')}", is_stated=False, is_guess=True)
            kinds[box] = kinds.get(box) or guess
            return box
        line = box
    return None


def _kind(element: Element) -> _Kind | None:
    tag = element.tag
    if tag not in _BOXES and "-" not in tag:
        return None
    schema = (element.attr("itemtype") or "").rpartition("/")[2]
    if schema in _SCHEMA:
        return _Kind(_SCHEMA[schema], schema, is_stated=True)
    if kind := _named_kind(
        tag, f"{element.attr('class') or ''} {element.attr('data-testid') or ''}"
    ):
        return kind
    if named := _ID.fullmatch((element.attr("id") or "").lower()):
        return _Kind(_ROLES.get(named[1], "Post"), f"{tag}#{named[1]}", is_stated=False)
    if tag == "article" and not element.attr("class"):
        return _PLAIN_ARTICLE
    return None


@lru_cache(maxsize=2_048)
def _named_kind(tag: str, classes: str) -> _Kind | None:
    names = [tag, *classes.lower().split()]
    if any("review" in name and "preview" not in name for name in names):
        return None
    kinds = [
        _Kind(_ROLES[named[1]], f"{tag}.{name}", is_stated=False)
        for name in names
        if (named := _CLASS.fullmatch(name)) and not _PART_OF_POST.match(name)
    ]
    return min(kinds, key=lambda kind: kind.role == "Post", default=None)


def _in_threads(found: list[_Found]) -> list[_Found]:
    """An article is a "post" with an author too, and so is each card that leads to one."""
    sure = [post for post in found if post.kind.is_stated or not _is_article(post)]
    counts = Counter(post.kind.look for post in sure)
    all_counts = Counter(post.kind.look for post in found)
    has_replies = any(post.kind.role in ("Answer", "Reply") for post in sure)
    classes_of_replies = {
        name
        for post in found
        if post.kind.is_stated
        for name in (post.element.attr("class") or "").split()
        if _CLASS.fullmatch(name)
    }
    guesses = {post.element: post.kind.look for post in found if post.kind.is_guess}
    nesting = {
        look for element, look in guesses.items() if look in map(guesses.get, _boxes_above(element))
    }
    kept = []
    for post in found:
        look, role = post.kind.look, post.kind.role
        most_are_sure = 2 * counts[look] >= all_counts[look]
        is_repeated = counts[look] > 1 and most_are_sure
        if post.kind.is_stated:
            kept.append(post)
        elif post.kind.is_guess:
            if is_repeated and look in nesting:
                kept.append(post)
        elif role == "Post":
            is_named = post.certainty > Certainty.LOOSE or look != "article"
            classes = (post.element.attr("class") or "").split()
            opens_thread = has_replies or not classes_of_replies.isdisjoint(classes)
            if is_named and (is_repeated or (all_counts[look] == 1 and opens_thread)):
                kept.append(post)
        elif most_are_sure or (role == "Question" and has_replies):
            kept.append(post)
    return kept


def _boxes_above(element: Element) -> list[Element]:
    return [box for box in islice(element.ancestors, 3) if isinstance(box, Element)]


def _is_article(post: _Found) -> bool:
    """Whether it has a title of its own, or is no more than a link to somewhere else."""
    element = post.element
    if element.closest("aside, nav, a, [class*=testimonial i]"):
        return True
    if post.kind.role in ("Comment", "Answer", "Reply"):
        return False
    heading = element.select_one(_TITLES)
    if not heading or longer_than(heading, 500):
        return False
    title = heading.text.strip()
    if not title or post.author in title or title.lower().startswith(("re:", "aw:", "#")):
        return False
    link = heading.select_one("a[href]") or heading.closest("a[href]")
    if link:
        return "#" not in (link.attr("href") or "")
    # A heading after the author's name is part of what they wrote.
    return post.author not in "".join(islice(element.stripped_strings, 2))


def _with_anonymous(document: Document, found: list[_Found]) -> list[_Found]:
    """In page order, with the posts that name no one, lest they pass for someone else's."""
    known = {post.element: post for post in found}
    looks = {post.kind.look for post in found}
    if not looks.isdisjoint(_SCHEMA):
        looks |= {"Answer", "Comment"}
    tags = {post.element.tag for post in found} | {"div"}
    posts: list[_Found] = []
    for element in document.iter_elements(tuple(tags)):
        if element in known:
            posts.append(known[element])
        elif (kind := _kind(element)) and kind.look in looks and longer_than(element, 0):
            posts.append(_Found(element, kind))
    return posts


def _without_parts(found: list[_Found]) -> list[_Found]:
    """A post's wrapper and its body are often each called a post."""
    posts: list[_Found] = []
    looks: set[str] = set()  # Those of the last post's parts.
    for inner in found:
        outer = posts[-1] if posts else None
        if outer and inner.kind.look not in looks and _is_part(inner, outer):
            looks.add(inner.kind.look)
            outer.author = outer.author or inner.author
            if outer.kind.role == "Post" and not outer.kind.is_stated:
                outer.kind = replace(outer.kind, role=inner.kind.role)
        else:
            posts.append(inner)
            looks.clear()
    return posts


def _is_part(inner: _Found, outer: _Found) -> bool:
    if outer.element not in inner.element.ancestors:
        return False
    first = next(iter(outer.element.stripped_strings), "")
    starts_alike = first == next(iter(inner.element.stripped_strings), "")
    roles = {inner.kind.role, outer.kind.role}
    if inner.kind.look == outer.kind.look:
        return starts_alike and not outer.author
    if inner.kind.is_stated and outer.kind.is_stated:
        return starts_alike and inner.author == outer.author
    if outer.kind.is_stated and len(roles) == 1:
        return True  # Whoever else it names, such as an editor.
    same_author = inner.author == outer.author or not (inner.author and outer.author)
    return same_author and (len(roles) == 1 or "Post" in roles)


def _related(found: list[_Found]) -> dict[Element, Post]:
    posts: dict[Element, Post] = {}
    # Everything on a forum's page may stand inside its opening post, whomever it answers.
    nested = [
        each.element for each in found if not (each.kind.is_stated and each.kind.role == "Post")
    ]
    parent_of = parents(nested)
    for each in found:
        parent = parent_of.get(each.element)
        posts[each.element] = Post(_role(each), each.author, posts[parent] if parent else None)
    return posts


def _role(found: _Found) -> Role:
    element, role = found.element, found.kind.role
    names = f"{element.attr('itemprop')} {element.attr('class')}".lower()
    return "Accepted answer" if role != "Question" and _ACCEPTED.search(names) else role
