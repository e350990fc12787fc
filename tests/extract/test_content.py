import pytest

from tests.extract.pages import ENGLISH, JAPANESE, main_text, paragraphs, read, site

BOTH = pytest.mark.parametrize("texts", [ENGLISH, JAPANESE], ids=["en", "ja"])


@BOTH
def test_an_article_is_kept_whole_and_its_furniture_is_gone(texts):
    page = read(site(f"{paragraphs(texts[:3])}<h2>2</h2>{paragraphs(texts[3:])}"))
    assert [block.text for block in page.blocks] == ["Tides", *texts[:3], "2", *texts[3:]]
    assert all(block.main for block in page.blocks)


@BOTH
def test_content_is_found_with_no_helpful_markup(texts):
    links = "".join(f'<div><a href="/{n}">{texts[n][:12]}</a></div>' for n in range(7))
    html = f"<div>{links}</div><div>{paragraphs(texts)}</div><div>{links}</div>"
    assert main_text(html) == "\n\n".join(texts)


def test_a_sidebar_is_searched_but_is_not_main_content():
    note = "The chandlery opens at nine, and sells charts, rope and paint to members of the club."
    page = read(
        site(paragraphs(ENGLISH)).replace("</main>", f"</main><aside><p>{note}</p></aside>")
    )
    assert [block.main for block in page.blocks if block.text == note] == [False]


@BOTH
def test_every_answer_and_its_comments_are_content(texts):
    posts = "".join(
        f'<div class="answer"><div class="post-body"><p>{n}: {texts[n % 7]}</p>'
        f"<pre>moor({n})\nwait()</pre></div>"
        f'<ul class="comments"><li class="comment"><span>Note {n}: {texts[n % 5][:70]}</span> – '
        f'<a href="/u/{n}">user{n}</a></li></ul></div>'
        for n in range(30)
    )
    text = main_text(site(f'<div class="question">{paragraphs(texts[:2])}</div>{posts}'))
    for n in range(30):
        assert f"{n}: {texts[n % 7]}" in text
        assert f"moor({n})" in text
        assert f"Note {n}:" in text


def test_a_price_and_short_facts_stay_with_their_product():
    facts = "<dl><dt>Weight<dd>3 kg<dt>Colour<dd>Red</dl>"
    text = main_text(site(f'<div class="price">$20</div>{paragraphs(ENGLISH)}{facts}'))
    assert text == "\n\n".join(["# Tides", "$20", *ENGLISH, "Weight\n: 3 kg", "Colour\n: Red"])


def test_a_refrain_is_not_taken_for_furniture():
    assert main_text(site(paragraphs(ENGLISH[:1] * 50))).count(ENGLISH[0]) == 50


def test_a_listing_keeps_its_entries():
    cards = "".join(
        f'<div class="card"><h3><a href="/p/{n}">Anchor of {n} kg</a></h3><p>${n}.00</p></div>'
        for n in range(24)
    )
    assert main_text(site(f'<div class="products">{cards}</div>')).count("Anchor of") == 24


@pytest.mark.parametrize("html", ["ok", '<a href="/a">one link</a>', "<nav>Only a menu</nav>"])
def test_a_readable_page_has_main_content(html):
    assert main_text(html)


def test_content_from_an_api_is_all_kept():
    html = f'{paragraphs(ENGLISH)}<footer><a href="/a">by Ann</a></footer>'
    assert main_text(html, links=False, content_only=True).endswith("by Ann")


@BOTH
@pytest.mark.parametrize(
    "form", ["<p>{}</p>", "<div><div>Pilot</div><p>{}</p></div>", "{}<br><br>"]
)
def test_a_long_transcript_with_no_headings_is_whole(texts, form):
    said = [f"{texts[n % 7][: 20 + n * 37 % 150].strip()} ({n})." for n in range(400)]
    text = main_text(site("".join(map(form.format, said))))
    assert [line for line in said if line not in text] == []


def test_a_long_manual_keeps_the_entries_that_repeat_themselves():
    entries = "".join(
        f'<section id="related-{n}"><h3>moor{n}()</h3><p>{ENGLISH[n % 7]} ({n})</p>'
        f"<ul><li>Returns a berth.<li>Raises at low water.</ul></section>"
        for n in range(200)
    )
    assert main_text(site(entries)).count("Raises at low water.") == 200
