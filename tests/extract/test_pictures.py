import pytest

from tests.extract.pages import ENGLISH, converted, main_text, paragraphs, site


def row(*cells):
    html = "".join(f"<td>{cell}</td>" for cell in cells)
    return converted(f"<table><tr><th>A<th>B<th>C<tr><td>Logs</td>{html}</table>").splitlines()[-1]


@pytest.mark.parametrize(
    ("form", "yes", "no"),
    [
        ('<i class="fa-solid fa-{} fa-2x"></i>', "check", "xmark"),
        ('<span class="glyphicon glyphicon-{}" aria-hidden="true"></span>', "ok", "remove"),
        ('<div><svg class="lucide lucide-{} -translate-x-1"><path/></svg></div>', "check", "x"),
        ('<svg><use href="/sprite.svg#icon-{}"/></svg>', "tick", "cross"),
        ('<svg data-testid="{}Icon"></svg>', "CheckCircle", "Close"),
        ('<span class="material-icons">{}</span>', "done", "close"),
        ('<img src="/img/{}.png" alt="">', "yes", "no"),
    ],
)
def test_ticks_and_crosses_stay_in_their_cells(form, yes, no):
    assert row(form.format(yes), form.format(no)) == "| Logs | ✓ | ✗ |"
    assert converted(f"<ul><li>{form.format(no)} Backups</ul>") == "- ✗ Backups"


@pytest.mark.parametrize(
    "icon",
    [
        '<img src="a.png" alt="Beta">',
        '<svg aria-label="Beta"><path/></svg>',
        "<svg><title>Beta</title></svg>",
        '<i class="icon" title="Beta"></i>',
        '<span aria-label="Beta"><svg></svg></span>',
        '<svg aria-hidden="true"></svg><span class="sr-only">Beta</span>',
        '<span><span class="visually-hidden">Beta</span><i class="icon"></i></span>',
    ],
)
def test_an_icon_is_its_name(icon):
    assert row(icon, "3") == "| Logs | Beta | 3 |"
    assert converted(f"<p>Choose {icon} at the top.</p>") == "Choose Beta at the top."


@pytest.mark.parametrize(
    ("shapes", "mark"),
    [
        ('<path d="M4 12l5 5L20 6"/>', " ✓"),
        ('<circle r="9"/><polyline points="19 7 10 16 6 12"/>', " ✓"),
        ('<path d="M5 19L19 5M5 5l14 14"/>', " ✗"),
        ('<line x1="5" y1="5" x2="19" y2="19"/><line x1="19" y1="5" x2="5" y2="19"/>', " ✗"),
        ('<path d="m6 9 6 6 6-6"/>', ""),
        ('<path d="M12 5v14M5 12h14"/>', ""),
    ],
)
def test_an_icon_with_no_name_is_told_by_its_strokes(shapes, mark):
    assert row(f"<svg>{shapes}</svg>", "3") == f"| Logs |{mark} | 3 |"


def test_words_for_screen_readers_stand_for_a_cell_that_a_style_draws():
    assert row('<span class="sr-only">Included</span>', "3") == "| Logs | Included | 3 |"


@pytest.mark.parametrize(
    "alt",
    [
        "Line graph of the tide through one day",
        "High water rose from 3.1 m in March to 4.4 m in September",
        "潮位のグラフ：九月に最も高い",
    ],
)
def test_a_chart_is_its_description(alt):
    figure = f'<figure><img src="a.png" alt="{alt}"></figure>'
    html = site(paragraphs(ENGLISH[:3]) + figure + paragraphs(ENGLISH[3:]))
    assert f"{ENGLISH[2]}\n\n[image: {alt}]\n\n{ENGLISH[3]}" in main_text(html)


@pytest.mark.parametrize(
    "decoration",
    [
        '<img src="a.png" alt="">',
        '<img src="a.png" alt="spacer">',
        '<img src="a.png" alt="IMG_2041.jpg">',
        '<img src="a.png" alt="Harbour logo">',
        '<svg aria-hidden="true"><title>arrow</title></svg>',
        '<a href="/x"><svg></svg><span class="sr-only"></span></a>',
        '<i class="fa fa-anchor"></i>',
        '<img hidden alt="A chart that no one is shown">',
        '<span style="display: none"><img alt="A chart that no one is shown"></span>',
    ],
)
def test_decoration_is_nothing(decoration):
    assert converted(f"<p>Tides {decoration} turn.</p><div>{decoration}</div>") == "Tides turn."


def test_a_link_s_icon_is_decoration():
    link = '<a href="/a">the map<svg></svg><span class="sr-only">opens a window</span></a>'
    assert converted(f"<p>See {link} first.</p>", links=False) == "See the map first."
