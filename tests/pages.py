"""Pages for the tests of ranking and rendering, made without any HTML."""

from hypothesis import strategies as st

from mcpsurfr.page import Block, Page
from mcpsurfr.rank.document import Document, index_page


def page(*blocks, url="https://a.example/", title="A page", **more):
    made = tuple(Block("prose", block) if isinstance(block, str) else block for block in blocks)
    return Page(url, title, made, **more)


def document(made, terms):
    return Document(made, index_page(made, terms, ""))


def heading(text, level=2):
    return Block("heading", text, level=level)


def filler(count, subject="meadow"):
    """Paragraphs that are each a passage, and each in other words."""
    return [
        " ".join(
            f"The {subject} walk {n * 37 + k} passes gate {n * 91 + k * 7} and pond {n + k * 13}."
            for k in range(6)
        )
        for n in range(count)
    ]


_WORDS = st.sampled_from(
    [
        "The ",
        "kiwi ",
        "Dr. ",
        "3.5 ",
        "ends. ",
        "Why? ",
        "as follows: ",
        "\n",
        "```",
        "| ",
        "🥝",
        "鳥は飛ぶ。",
        "「はい。」",
        "สวัสดี ",
        "x" * 300,
        "и так далее, ",
        '"quoted" ',
        "> ",
        "\\",
    ]
)
_TEXTS = st.lists(_WORDS, min_size=1, max_size=60).map("".join).filter(str.strip)
_LINES = _TEXTS.map(lambda text: " ".join(text.split()))
_BLOCKS = st.one_of(
    st.builds(Block, st.sampled_from(["prose", "item", "code", "verbatim"]), _TEXTS),
    st.builds(heading, _LINES, st.integers(1, 4)),
    st.builds(lambda text: Block("row", f"| {text} |", header="| Name |"), _LINES),
)
PAGES = st.lists(_BLOCKS, min_size=1, max_size=14).map(lambda blocks: page(*blocks))
