import pytest

from tests.extract.pages import ENGLISH, converted, main_text, paragraphs, site

G, M = "<pre>gradle build</pre>", "<pre>mvn package</pre>"
BOTH = "Gradle\n\n```\ngradle build\n```\n\nMaven\n\n```\nmvn package\n```"


@pytest.mark.parametrize(
    "html",
    [
        f"<div><button>Gradle</button><button>Maven</button><button>Copy</button></div>"
        f'<div><div>{G}</div><div class="hidden">{M}</div></div>',
        f"<button>Gradle</button><button>Maven</button><div>{G}</div><div hidden>{M}</div>",
        f'<ul><li>Gradle<li>Maven</ul><div>{G}</div><div style="display:none">{M}</div>',
        f'<div><span>Gradle</span><span>Maven</span></div>{G}<div class="d-none">{M}</div>',
        '<nav class="tabs"><a href="#m">Maven</a><a href="#g">Gradle</a></nav>'
        f'<div><div id="g">{G}</div><div id="m">{M}</div></div>',
        f"<input type=radio><label>Gradle</label><div>{G}</div>"
        f"<input type=radio><label>Maven</label><div>{M}</div>",
        f"<div><label>Gradle</label><label>Maven</label></div><div><div>{G}</div><div>{M}</div></div>",
        f"<button>Gradle</button>{G}<button>Maven</button><div hidden>{M}</div>",
        f"<select><option>Gradle<option>Maven</select><div>{G}</div><div hidden>{M}</div>",
        f'<ul role="tablist"><li role="tab">Gradle<li role="tab">Maven</ul>'
        f'<div><div role="tabpanel">{G}</div><div role="tabpanel" hidden>{M}</div></div>',
        f'<div data-title="Gradle">{G}</div><div data-title="Maven" class="hide">{M}</div>',
        f'<div><div class="title">Gradle</div>{G}</div>'
        f'<div class="hidden"><div class="title">Maven</div>{M}</div>',
        "<style>.pane { display: none } .on { display: block }</style>"
        '<div class="code-tabs"><b>Gradle</b><b>Maven</b></div>'
        f'<div class="pane on">{G}</div><div class="pane">{M}</div>',
    ],
)
def test_each_sample_stands_under_its_tab_s_label(html):
    assert converted(html) == BOTH
    assert BOTH in main_text(site(paragraphs(ENGLISH[:2]) + html + paragraphs(ENGLISH[2:])))


def test_a_tab_need_not_hold_a_block_of_code():
    html = (
        '<ul><li>Gradle<li>Maven<li>By hand</ul><div class="way"><code>gradle</code></div>'
        '<div class="way hidden"><code>mvn</code></div><div class="way hidden">Unzip it.</div>'
    )
    assert converted(html) == "Gradle\n: `gradle`\n\nMaven\n: `mvn`\n\nBy hand\n: Unzip it."


def test_the_only_panel_that_was_sent_has_its_own_label():
    html = (
        '<button role="tab" id="g">Gradle</button><button role="tab" id="m">Maven</button>'
        f'<div role="tabpanel" aria-labelledby="m">{M}</div>'
    )
    assert converted(html).endswith("Maven\n\n```\nmvn package\n```")


@pytest.mark.parametrize(
    "before", ["<ul><li>Build<li>Test</ul>", "<div><button>Copy</button><button>Run</button></div>"]
)
def test_samples_in_a_row_are_not_tabs(before):
    assert converted(before + G + M).endswith("```\ngradle build\n```\n\n```\nmvn package\n```")
