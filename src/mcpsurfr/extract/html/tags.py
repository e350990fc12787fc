"""The elements that a walk treats specially."""

HEADINGS = {f"h{level}": level for level in range(1, 7)}
# Our own element, for the description of a picture.
PICTURE = "picture-description"
# Each of these ends the block before it, and starts another.
BOXES = frozenset(
    [
        PICTURE,
        "address",
        "article",
        "aside",
        "blockquote",
        "body",
        "caption",
        "center",
        "dd",
        "details",
        "dialog",
        "dir",
        "div",
        "dl",
        "dt",
        "fieldset",
        "figcaption",
        "figure",
        "footer",
        "form",
        "h1",
        "h2",
        "h3",
        "h4",
        "h5",
        "h6",
        "header",
        "hgroup",
        "hr",
        "html",
        "legend",
        "li",
        "main",
        "menu",
        "nav",
        "noscript",
        "ol",
        "p",
        "search",
        "section",
        "summary",
        "table",
        "tbody",
        "td",
        "tfoot",
        "th",
        "thead",
        "tr",
        "ul",
    ]
)
CODE = frozenset(("code", "kbd", "samp", "tt"))
DELETIONS = ("del", "s", "strike")
SPECIAL_INLINE = frozenset(
    (
        "a",
        "br",
        "q",
        "img",
        "button",
        "sup",
        "sub",
        "pre",
        "xmp",
        "listing",
        *CODE,
        *DELETIONS,
    )
)
RUNNING_TEXT = frozenset(("p", "pre", *HEADINGS))


LISTS = frozenset(("ul", "ol", "dl"))
# These change how the blocks inside them are read.
NESTING = frozenset(("blockquote", "dd", "details", "dt", "summary", "table", *LISTS, *HEADINGS))
# Their ids are for labels and scripts, and not for links.
CONTROLS = frozenset(("input", "label", "button"))
