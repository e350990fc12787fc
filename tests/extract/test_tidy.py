import pytest

from tests.extract.pages import ENGLISH, converted, main_text, paragraphs, read, site

TEX = '<annotation encoding="application/x-tex">x^2</annotation>'
MATHML = "<msup><mi>x</mi><mn>2</mn></msup>"


@pytest.mark.parametrize(
    "formula",
    [
        f'<span class="katex"><span class="katex-mathml"><math><semantics>{MATHML}{TEX}'
        '</semantics></math></span><span class="katex-html">x2</span></span>',
        '<span class="MathJax_Preview">x2</span>'
        f'<span class="MathJax">x2<math>{MATHML}</math></span><script type="math/tex">x^2</script>',
        '<span class="mwe-math-element"><span style="display: none">'
        f'<math alttext="{{\\displaystyle x^2}}">{MATHML}</math></span><img alt="x^2"></span>',
        f"<mjx-container><svg></svg><mjx-assistive-mml><math>{MATHML}</math></mjx-container>",
        f"<math>{MATHML}</math>",
        '<img class="math" alt="x^2">',
    ],
)
def test_a_formula_appears_once(formula):
    assert converted(f"<p>Take {formula} here.</p>") == "Take $x^2$ here."


@pytest.mark.parametrize(
    "hidden",
    [
        "<p hidden>SECRET</p>",
        '<div style="color: red; DISPLAY : none"><p>SECRET</p></div>',
        '<span style="visibility:hidden">SECRET</span>',
        '<span style="font-size:0px">SECRET</span>',
        '<p style="opacity: 0">SECRET</p>',
        '<p style="position:absolute;left:-9999px">SECRET</p>',
        '<span class="sr-only">SECRET</span>',
        '<div class="hidden">SECRET</div>',
        '<div class="faq"><p>Open</p><p style="font-size:0">SECRET</p></div>',
        "<style>p { margin: 0 } .note, #x { display: none }</style><p class=note>SECRET</p>",
        "<template><p>SECRET</p></template><!-- SECRET --><script>SECRET</script>",
        "<noscript>SECRET</noscript>",
    ],
)
def test_hidden_text_is_gone(hidden):
    page = read(site(paragraphs(ENGLISH) + hidden))
    assert "SECRET" not in "".join(block.text for block in page.blocks)


@pytest.mark.parametrize(
    "collapsed",
    [
        "<details><summary>More</summary><p>{}</p></details>",
        '<div role="tabpanel" hidden><p>{}</p></div>',
        '<div class="tab-pane" style="display:none"><p>{}</p></div>',
        '<button aria-controls="a">More</button><div id="a" hidden><p>{}</p></div>',
        '<div hidden="until-found"><p>{}</p></div>',
        '<div class="hidden md:block"><p>{}</p></div>',
        '<div style="font-size:0"><p style="font-size:14px">{}</p></div>',
        "<style>@media print {{ a {{ top: 0 }} .x {{ display: none }} }}</style><p class=x>{}</p>",
        '<x-card><template shadowrootmode="open"><p>{}</p></template></x-card>',
        '<section id="cookie-consent"><p>{}</p></section>',
    ],
)
def test_collapsed_sections_and_tabs_are_content(collapsed):
    assert ENGLISH[0] in main_text(site(collapsed.format(ENGLISH[0]) + paragraphs(ENGLISH[1:])))


def test_streamed_segments_take_the_place_of_their_placeholders():
    html = (
        '<main><h1>Tides</h1><!--$?--><template id="B:0"></template><p>Loading…</p><!--/$-->'
        f'<p>{ENGLISH[2]}</p></main><div hidden id="S:0"><p>{ENGLISH[0]}</p>'
        f'<template id="P:1"></template></div><div hidden id="S:1"><p>{ENGLISH[1]}</p></div>'
        '<script>$RC("B:0","S:0")</script>'
    )
    assert main_text(html) == "\n\n".join(["# Tides", *ENGLISH[:3]])


def test_a_page_that_is_hidden_until_its_script_runs_is_read():
    html = f'<body><div style="display:none"><main>{paragraphs(ENGLISH)}</main></div>'
    assert ENGLISH[3] in main_text(html)


def test_an_unclosed_menu_does_not_take_the_page_with_it():
    assert ENGLISH[3] in main_text(f'<nav><a href="/">Home</a><main>{paragraphs(ENGLISH)}</main>')


def test_a_hidden_box_is_not_the_article_of_a_page_that_shows_one():
    hidden = (
        f'<div class="content" hidden>{paragraphs(["SECRET " * 40] * 3)}</div><script></script>'
    )
    assert "SECRET" not in main_text(site(paragraphs(ENGLISH[:3]) + hidden))


def test_a_site_s_clutter_is_removed():
    html = '<p>Tides<sup class="reference">[1]</sup> turn.</p>'
    assert main_text(html, clutter=".reference") == "Tides turn."


@pytest.mark.parametrize(
    "style",
    [
        "font-size: 0",
        "font-size: 1px",
        "opacity: 0.0",
        "height: 0; overflow: hidden",
        "max-height: 0px; overflow-y: hidden",
        "position: absolute; top: -999em",
        "position: fixed; left: -600px",
        "margin-left: -10000px",
        "transform: scale(0)",
        "clip: rect(0, 0, 0, 0)",
        "clip-path: inset(50%)",
        "color: transparent",
        "color: #fff; background: #fff",
    ],
)
@pytest.mark.parametrize(
    "form",
    [
        '<div style="{}"><p>SECRET <b>SECRET</b></p></div>',
        "<style>/* a */ main .aside {{ {} }}</style><p class=aside>SECRET</p>",
    ],
)
def test_text_that_a_style_hides_is_gone(style, form):
    page = read(site(paragraphs(ENGLISH) + form.format(style)))
    assert "SECRET" not in "".join(block.text for block in page.blocks)


@pytest.mark.parametrize(
    "attributes",
    [
        'style="opacity: 0; transform: translateY(20px)"',
        'style="opacity: 0" data-w-id="1"',
        'style="opacity: 0.5; font-size: 0.9em"',
        'style="height: 0; padding-bottom: 56%; overflow: hidden"',
        'style="color: transparent; background-clip: text"',
    ],
)
def test_text_that_only_seems_hidden_stays(attributes):
    assert converted(f"<div {attributes}><p>Tides</p></div>") == "Tides"


@pytest.mark.parametrize("count", [1, 7])
@pytest.mark.parametrize(
    "form",
    [
        '<div class="story" style="visibility: hidden; opacity: 0">{}</div><script src=a></script>',
        '<div id="x" hidden>{}</div><script>show("x")</script>',
        "<style>.text {{ display: none }}</style><article class=text>{}</article><script></script>",
    ],
)
def test_an_article_that_waits_for_its_script_is_read(form, count):
    byline = "<p>Written by the harbour office, and last brought up to date in the spring.</p>"
    assert ENGLISH[count - 1] in main_text(site(byline + form.format(paragraphs(ENGLISH[:count]))))


@pytest.mark.parametrize(
    "old",
    [
        '<span style="color: red; text-decoration: red line-through">£64</span>',
        '<span class="text-sm line-through">£64</span>',
        '<span class="price price--old">£64</span>',
        "<style>a { top: 0 } p .was { text-decoration-line: line-through }</style>"
        '<b class="was">£64</b>',
    ],
)
def test_a_price_that_a_style_strikes_is_struck(old):
    assert converted(f'<p>{old} <span class="hover:line-through">£49</span></p>') == "~~£64~~ £49"


@pytest.mark.parametrize(
    "formula",
    [
        '<mjx-container class="MathJax"><mjx-math><mjx-c class="mjx-c78"></mjx-c></mjx-math>'
        f"<mjx-assistive-mml><math>{MATHML}</math></mjx-assistive-mml></mjx-container>",
        '<mjx-container class="MathJax"><mjx-math><mjx-msup><mjx-mi>'
        '<mjx-c class="mjx-c1D465 TEX-I">'
        '</mjx-c></mjx-mi><mjx-script><mjx-mn><mjx-c class="mjx-c32"></mjx-c></mjx-mn></mjx-script>'
        "</mjx-msup></mjx-math></mjx-container>",
        '<mjx-container class="MathJax"><svg><g data-mml-node="msup"><g data-mml-node="mi">'
        '<use data-c="1D465"/></g><g data-mml-node="mn"><use data-c="32"/></g></g></svg>'
        "</mjx-container>",
        '<mjx-container><svg><g data-mml-node="math" data-latex="x^2"></g></svg></mjx-container>',
        f'<span class="MathJax"><span>x2</span><math>{MATHML}</math></span>',
        '<span class="katex"><span class="katex-html"><span class="mord">x</span>'
        '<span class="msupsub"><span class="vlist-t"><span>2</span></span></span></span></span>',
        '<img src="a.png" alt="x^2">',
    ],
)
def test_a_formula_that_is_already_drawn_appears_once(formula):
    assert converted(f"<p>Take {formula} here.</p>") == "Take $x^2$ here."
