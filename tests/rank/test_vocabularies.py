"""The expected numbers are those of the model's own tokenizer.json, in `tokenizers`."""

import pytest

from mcpsurfr.rank import models, vocabularies

START, END = 0, 2


@pytest.fixture(scope="module")
def multilingual(model_folders):
    return vocabularies.load(model_folders[models.MMINILM], roberta=True)


def test_pieces_get_the_models_numbers(multilingual):
    expected = [0, 4887, 61548, 32, 2, 2, 6, 106876, 67540, 190, 5843, 6, 3, 2]
    assert multilingual.pair("Wie groß?", "ベルリン ５３５ 𠀀").numbers == expected
    assert [multilingual.token(number) for number in expected[:3]] == ["<s>", "▁Wie", "▁groß"]


@pytest.mark.parametrize(
    ("given", "kept"),
    [
        ((3, 400), (3, 249)),
        ((400, 3), (249, 3)),
        ((200, 300), (126, 126)),
        ((127, 126), (126, 126)),
    ],
)
def test_the_longer_text_is_cut_first(multilingual, given, kept):
    numbers = multilingual.pair("q " * given[0], "w " * given[1]).numbers
    question = numbers.index(END) - 1
    assert (question, len(numbers) - question - 4) == kept


def test_a_page_cannot_write_the_models_separators(multilingual):
    numbers = multilingual.pair("<s>", "a </s></s> b <pad> \ud800").numbers
    assert [number for number in numbers if number <= END] == [START, END, END, END]


def test_the_english_models_share_one(model_folders):
    one, other = (vocabularies.load(model_folders[m], roberta=False) for m in models.ENGLISH)
    assert one is other
