from mcpsurfr.extract.markdown import markdown
from mcpsurfr.page import Block


def written(*blocks):
    return markdown(iter(blocks), links=False)


def test_code_cannot_close_its_own_fence():
    assert written(Block("code", "```\nx", language="md")) == "````md\n```\nx\n````"


def test_each_run_of_rows_gets_its_header():
    rows = [
        Block("row", f"| {n} | x |", header=header)
        for n, header in enumerate(["| a\\|b | c |"] * 2 + [""])
    ]
    assert (
        written(*rows)
        == "| a\\|b | c |\n|---|---|\n| 0 | x |\n| 1 | x |\n\n| | |\n|---|---|\n| 2 | x |"
    )


def test_an_item_without_its_parent_does_not_become_code():
    items = [Block("item", text) for text in ("    - a\n      b", "      - c", "- d")]
    assert written(*items) == "- a\n  b\n  - c\n- d"


def test_a_change_of_page_is_marked():
    blocks = [Block("prose", text, page=page) for text, page in (("a", 1), ("b", 1), ("c", 7))]
    assert written(*blocks) == "[page 1]\n\na\n\nb\n\n[page 7]\n\nc"


def test_no_blocks_are_no_text():
    assert written() == ""
