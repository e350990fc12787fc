import json

import pytest

from mcpsurfr.faults import Unreadable
from tests.extract.pages import ENGLISH, main_text, paragraphs

A, B, C = ENGLISH[:3]


def shell(scripts):
    return f'<title>Tides</title><div id="__next"></div>{scripts}<script src="a.js"></script>'


def next_data(properties):
    data = json.dumps({"props": {"pageProps": properties}, "buildId": "x1"}).replace("<", "\\u003c")
    return shell(f'<script id="__NEXT_DATA__" type="application/json">{data}</script>')


def pushed(stream):
    pieces = (json.dumps([1, stream[at : at + 90]]) for at in range(0, len(stream), 90))
    return shell("".join(f"<script>self.__next_f.push({piece})</script>" for piece in pieces))


def element(tag, children=None, **properties):
    return ["$", tag, None, {"children": children, **properties}]


@pytest.mark.parametrize(
    "body",
    [
        paragraphs([A, B]),
        f"{A}\n\n{B}",
        [A, B],
        {"rendered": paragraphs([A, B])},
        [{"type": "paragraph", "data": {"text": text}} for text in (A, B)],
        [{"_type": "block", "children": [{"text": t[:9]}, {"text": t[9:]}]} for t in (A, B)],
        {"content": [{"nodeType": "paragraph", "content": [{"value": t}]} for t in (A, B)]},
    ],
)
def test_an_article_is_read_from_the_page_s_data(body):
    others = [{"title": "Winds", "content": paragraphs(ENGLISH[2:])}]
    html = next_data({"post": {"title": "Tides", "content": body}, "others": others})
    assert main_text(html) == f"# Tides\n\n{A}\n\n{B}"


def test_what_the_page_shows_is_kept_once_beside_its_data():
    html = next_data({"body": paragraphs(ENGLISH[1:])}) + paragraphs([A, f"{B[:60]}…"])
    assert main_text(html) == "\n\n".join(ENGLISH)


def test_markdown_in_data_keeps_its_structure():
    text = f"{A}\n\n## Steps\n\n1. Call\n2. Wait\n\n```\nmoor(\n  4)\n```"
    assert main_text(next_data({"markdown": text})) == text


def test_an_article_is_read_from_a_stream_of_elements():
    html = f"<p>Marée. {B}</p>"
    article = [
        element("h1", "Tides"),
        "$L2",
        element("div", dangerouslySetInnerHTML={"__html": "$3"}),
    ]
    layout = element("$L1", element("article", article), notFound=element("p", C))
    stream = (
        '1:I[7,["chunk.js"],"Layout"]\n'
        f"3:T{len(html.encode()):x},{html}"
        f"0:{json.dumps({'b': 'build', 'f': [['', layout]]})}\n"
        f"2:{json.dumps(element('p', [A, ' ', element('b', '$$5')]))}\n"
    )
    assert main_text(pushed(stream)) == f"# Tides\n\n{A} $5\n\nMarée. {B}"


def test_an_article_is_read_from_what_a_stream_passes_to_a_component():
    story = element("$L1", story={"title": "Tides", "body": "$2"})
    assert main_text(pushed(f"2:T{len(A):x},{A}0:{json.dumps(story)}\n")) == f"# Tides\n\n{A}"


@pytest.mark.parametrize(
    "html",
    [
        next_data({"messages": {"text": A}, "content": json.dumps({"text": B})}),
        pushed('0:["$","p",null,{"children":"$0"}]\n1:' + "[" * 3_000),
    ],
    ids=["interface", "broken"],
)
def test_other_data_is_no_article(html):
    with pytest.raises(Unreadable):
        main_text(html)
