import json

from tests.extract.files import read, rows, texts


def notebook(*cells):
    return json.dumps({"cells": cells, "metadata": {"language_info": {"name": "python"}}})


def code(source, *outputs):
    return {"cell_type": "code", "source": source, "outputs": outputs}


def test_a_notebook_has_its_markdown_code_and_output():
    figure = {"data": {"image/png": "AAAA", "text/plain": "<Figure size 640x480>"}}
    page = read(
        notebook(
            {"cell_type": "markdown", "source": ["# Tides\n", "Mean $h_0$"]},
            code(["if low:\n", "    wait()"], {"text": ["10%\r100%\n"]}, figure),
            code("1 / 0", {"ename": "ZeroDivisionError", "evalue": "division by zero"}),
        ),
        "text/plain",
    )
    assert page.title == "Tides"
    assert [(block.kind, block.language, block.text.strip()) for block in page.blocks] == [
        ("verbatim", "", "# Tides"),
        ("verbatim", "", "Mean $h_0$"),
        ("code", "python", "if low:\n    wait()"),
        ("code", "output", "100%"),
        ("code", "python", "1 / 0"),
        ("code", "output", "ZeroDivisionError: division by zero"),
    ]


def test_each_data_frame_is_a_table_of_its_own():
    html = "<table><tr><th>Day<th>Height<tr><td>1<td>3.5</table>"
    frame = code("", {"data": {"text/html": html, "text/plain": "Day Height"}})
    page = read(notebook(frame, frame))
    assert rows(page) == [("| Day | Height |", "| 1 | 3.5 |")] * 2
    assert page.blocks[0].groups != page.blocks[1].groups


def test_a_long_output_keeps_its_ends_and_says_so():
    page = read(notebook(code("", {"text": ["first\n", "step\n" * 9_000, "last"]})))
    [text] = texts(page)
    assert (text[:5], text[-4:]) == ("first", "last")
    assert page.gaps == ("the middle of long outputs is left out",)


def test_other_json_with_cells_is_text():
    body = '{"cells": [1, 2]}'
    assert texts(read(body)) == [body]
