import codecs

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mcpsurfr.extract import extract
from mcpsurfr.extract.markdown import markdown
from mcpsurfr.faults import Unreadable
from mcpsurfr.page import Download
from tests.extract.pages import JAPANESE

TEXT = f"{JAPANESE[0]}\n\n\t<meta charset=koi8-r> *x*  \n"


def read(body, name="notes.txt", charset=None):
    return extract(Download(f"https://files.example/{name}", "text", body, charset))


@given(st.text("ab潮#`~ \t\n").filter(str.strip), st.sampled_from(["a.md", "a.py"]))
def test_a_file_is_its_blocks_joined(text, name):
    blocks = read(text.encode(), name).blocks
    assert markdown(blocks, links=True) == text
    assert all(block.text.endswith("\n") for block in blocks[:-1])


@pytest.mark.parametrize(
    ("body", "charset"),
    [
        (TEXT.encode(), None),
        (TEXT.encode(), "nonsense"),
        (TEXT.encode("shift_jis"), "Shift_JIS"),
        (TEXT.encode("euc_jp"), None),
        (TEXT.encode("utf-16"), None),
        (codecs.BOM_UTF8 + TEXT.encode(), "latin1"),
        (TEXT.replace("\n", "\r\n").encode(), "UTF-8"),
        (TEXT.replace("*x", "*\x1b\u202ex").encode(), "utf8"),
    ],
    ids=range(8),
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(body, charset):
    assert markdown(read(body, charset=charset).blocks, links=False) == TEXT


def test_headings_are_found_in_markdown_but_not_in_code():
    body = b"# Tides\nText\n\n```sh\n# comment\n\nls\n```\n## Use\n"
    page = read(body, "README.md")
    assert (page.title, [block.level for block in page.blocks]) == ("Tides", [1, 0, 0, 2])
    script = read(b"# comment\nx = 1\n", "tide.py")
    assert (script.title, [block.level for block in script.blocks]) == ("tide.py", [0])


def test_a_file_with_no_blank_lines_still_comes_in_parts():
    assert max(len(block.text) for block in read(b"a,b,c\n" * 5000).blocks) < 2100


def test_a_blank_file_has_no_text():
    with pytest.raises(Unreadable, match="no text"):
        read(b" \n\0")
