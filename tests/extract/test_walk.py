import pytest

from tests.extract.pages import converted, read


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<p>un<b>believ</b><i>able</i> <img alt=photo src=a.png>tide</p>", "unbelievable tide"),
        ("<p>one\n  two<br>three<br> <br>four</p>", "one two\nthree\n\nfour"),
        ("<p>潮の\n満ち引き and\nebb</p>", "潮の満ち引き and ebb"),
        ("<p><ruby>潮<rp>(</rp><rt>しお</rt><rp>)</rp></ruby>の流れ</p>", "潮の流れ"),
        ("<p>10<sup>6</sup> H<sub>2</sub>O 2<sup>n+1</sup> 1<sup>st</sup>", "10⁶ H₂O 2^(n+1) 1st"),
        ("<p><del>$20 </del>$15 <q>cheap</q></p>", '~~$20~~ $15 "cheap"'),
        ("<del><p>one</p><p>two</p></del><p>three</p>", "~~one~~\n\n~~two~~\n\nthree"),
        ("<p>Call <code>a[0](x)</code> or <code>`b`</code>", "Call `a[0](x)` or `` `b` ``"),
        ("<div><span>Price</span><span>$5</span></div>", "Price $5"),
        ("<p><span>Java</span><span>Script</span></p>", "JavaScript"),
        ("<p>a\u202eb\u200bc\x1b[0m&#1;d</p>", "abcd"),
        ("<p>a\ufe01 ☀\ufe0f\ufe02<b>\ufe03</b>\U000e0150</p>", "a ☀\ufe0f"),
        ("<p>葛\U000e0100\U000e0101 1\ufe0f\u20e3 2\ufe0f</p>", "葛\U000e0100 1\ufe0f\u20e3 2"),
        ("<blockquote><p>said<br>twice</p></blockquote>", "> said\n> twice"),
        ('<h2>Tides<a href="#t">¶</a></h2><h3>Neap<br>tides</h3>', "## Tides\n\n### Neap tides"),
        ("<p>Text</p><button>Subscribe</button><select><option>One</select>", "Text"),
    ],
)
def test_markup_never_changes_what_the_text_says(html, expected):
    assert converted(html) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("# not a heading", "\\# not a heading"),
        ("1984. A good year", "1984\\. A good year"),
        ("- 5 degrees", "\\- 5 degrees"),
        ("&gt; 5 knots", "\\> 5 knots"),
        ("```", "\\```"),
        ("Title<br>===", "Title\n\\==="),
        ("| a | b |", "\\| a | b |"),
        ("[page 3]", "\\[page 3]"),
        ("![x](https://a.example/x)", "![x]\\(https://a.example/x)"),
        ("#tag, -5, 3.14, a_b * c, Vec&lt;u8&gt; [1]", "#tag, -5, 3.14, a_b * c, Vec<u8> [1]"),
    ],
)
def test_prose_is_escaped_only_where_it_would_become_structure(text, expected):
    assert converted(f"<p>{text}</p>") == expected


@pytest.mark.parametrize(
    ("html", "linked", "bare"),
    [
        (
            'See<a href="../map"> the map</a>.',
            "See [the map](https://harbour.example/map).",
            "See the map.",
        ),
        (
            '<base href="//b.example/x/"><a href="y (1)">y</a>',
            "[y](https://b.example/x/y%20%281%29)",
            "y",
        ),
        ('<a href="javascript:go()">go</a> <a href="#top">up</a>', "go up", "go up"),
        ('Hi!<a href="/a">a]</a>', "Hi\\![a\\]](https://harbour.example/a)", "Hi!a]"),
        ('<code><a href="/f">f()</a></code>', "[`f()`](https://harbour.example/f)", "`f()`"),
        ('<a href="/a"><h2>A</h2></a>', "## [A](https://harbour.example/a)", "## A"),
        ('x <a href="/a"><img src="a.png"></a>', "x", "x"),
    ],
)
def test_links_are_absolute_and_can_be_left_out(html, linked, bare):
    assert (converted(html), converted(html, links=False)) == (linked, bare)


def test_lists_keep_their_numbers_and_nesting():
    html = "<ol start=9><li>nine<ul><li><p>inner</p></ul><li>ten<li value=20>twenty</ol>"
    assert converted(html) == "9. nine\n   - inner\n10. ten\n20. twenty"
    assert converted("<ol reversed><li>b<li>a</ol>") == "2. b\n1. a"


def test_a_task_list_keeps_its_ticks():
    html = "<ul><li><input type=checkbox disabled checked>done<li><input type=checkbox disabled>not"
    assert converted(html) == "- [x] done\n- [ ] not"


@pytest.mark.parametrize("tag", ["div", "span", "b", "blockquote", "ul><li", "table><tr><td"])
def test_deep_nesting_is_read(tag):
    assert "bottom" in read(f"<{tag}>" * 50_000 + "bottom").blocks[-1].text
