import pytest

from mcpsurfr.rank.language import Languages

ENGLISH = ["This is the story of the place, and of the people who have lived in it."] * 3
JAPANESE = ["TypeError: cannot read properties of undefined の原因と対処法を解説します。"] * 3
VIETNAMESE = ["Trên thế giới hiện nay có 195 quốc gia được công nhận và nhiều vùng lãnh thổ."] * 3
GERMAN = ["Hier finden Sie eine kostenlose Vorlage für die Wohnung."]
SWAHILI = ["Mlima huu ndio mrefu kuliko yote barani Afrika ukiwa na vilele vitatu vikubwa."] * 8


@pytest.mark.parametrize(
    ("question", "results"),
    [
        ("Can I use my own algorithm?", []),
        ("What does 森 mean in a name and how is it read?", []),
        ("rust tokio spawn_blocking", []),
        ("pour over coffee ratio", []),
        ("Paris bakery revenue", ENGLISH),
        ("MIT license commercial use", ENGLISH),
        ("du command exclude directory", ENGLISH),
        ("convert μs to ms", ENGLISH),
        ("Angkor Wat’s history", ENGLISH),
        ("Les Misérables plot", ENGLISH),
        ("les misérables plot", ["Les Misérables is the story of a convict and his daughter."]),
        ("Ursula von der Leyen age", ENGLISH),
        ("meaning of 木漏れ日", ENGLISH),
        ("crème brûlée recipe", ["This crème brûlée is the best that you will make."]),
        ("copper pipe price", ["17 | copper elbow | brass fitting | north warehouse | 3.40"] * 30),
        ("Who keeps the key?", ["Each night shift counts the crates before dawn."] * 30),
    ],
)
def test_english_with_foreign_names_in_it_is_english(question, results):
    assert Languages.of(question, results).english


@pytest.mark.parametrize(
    ("question", "results"),
    [
        ("Python の GIL とは", []),
        ("Welcher Feind von Doctor Who ist ein Herr der Zeit?", []),
        ("Mietvertrag Vorlage", GERMAN),
        (
            "TypeError: cannot read properties of undefined (it is not a map) エラーの対処法",
            JAPANESE,
        ),
        ("thế giới có bao nhiêu quốc gia", VIETNAMESE),
        ("urefu wa Kilimanjaro", SWAHILI),
        ("How do I fix this TypeError?", JAPANESE),
    ],
)
def test_another_language_is_told_from_the_question_or_its_results(question, results):
    assert not Languages.of(question, results).english


@pytest.mark.parametrize(
    "question",
    [
        "SQL WHERE WITH 使い方",
        "Wie ändere ich die Zeitzone?",
        "django Tests zwischen Läufen behalten",
    ],
)
def test_a_foreign_question_may_have_english_results(question):
    assert Languages.of(question, ENGLISH) == Languages(False, True)
