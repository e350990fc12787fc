from mcpsurfr.page import Block
from mcpsurfr.structure import extents, sections


def heading(text, level, **fields):
    return Block("heading", text, level=level, **fields)


def prose(**fields):
    return Block("prose", "text", **fields)


def shape(*blocks):
    return [(s.name, s.start, s.body, s.end, s.parent) for s in sections(blocks)]


def test_a_section_ends_at_the_next_heading_of_its_rank():
    blocks = prose(), heading("A", 1), heading("B", 3), prose(), heading("C", 2), heading("D", 1)
    assert shape(*blocks) == [
        ("A", 1, 2, 5, None),
        ("B", 2, 3, 4, 0),
        ("C", 4, 5, 5, 0),
        ("D", 5, 6, 6, None),
    ]


def test_a_definition_ends_with_its_description_and_so_does_a_heading_inside_it():
    blocks = heading("A", 2), Block("term", "f"), heading("B", 2, depth=1), prose(depth=1), prose()
    assert shape(*blocks) == [("A", 0, 1, 5, None), ("f", 1, 2, 4, 0), ("B", 2, 3, 4, 1)]


def test_terms_in_a_row_share_their_description_and_their_first_anchor():
    blocks = Block("term", "-h"), Block("term", "--help", anchors=("help", "id1")), prose(depth=1)
    assert shape(*blocks) == [("-h", 0, 2, 3, None)]
    assert sections(blocks)[0].anchor == "help"


def test_a_sidebar_neither_ends_a_section_nor_names_the_text_after_it():
    sidebar = heading("Related", 2, main=False), prose(main=False)
    assert shape(heading("A", 2), prose(), *sidebar, prose(), *sidebar) == [
        ("A", 0, 1, 5, None),
        ("Related", 2, 3, 4, 0),
        ("Related", 5, 6, 7, None),
    ]


def test_a_markdown_heading_is_named_without_its_marks():
    assert shape(Block("verbatim", "## C# notes {#c} ##\n", level=2))[0][0] == "C# notes"


def test_an_extent_covers_what_is_nested_in_it():
    blocks = [prose(groups=groups) for groups in ((), (1,), (1, 2), (1,), (3,))]
    assert extents(blocks) == {1: range(1, 4), 2: range(2, 3), 3: range(4, 5)}
