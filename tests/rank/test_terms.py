import pytest
import Stemmer

from mcpsurfr.rank import bm25
from mcpsurfr.rank.language import Languages
from mcpsurfr.rank.terms import Terms, normal_forms, words


def scores(question, texts):
    terms = Terms.of(question, english=Languages.of(question).english)
    return bm25.scores(bm25.count(terms, texts), terms, terms.asked).tolist()


@pytest.mark.parametrize(
    ("question", "match", "stranger"),
    [
        ("Which batteries are charging?", "Charge the battery.", "Which are these?"),
        ("富士山の標高は", "日本一の富士山は標高3776mです。", "今日は晴れです。"),
        ("ＧＰＵのメモリ", "このgpuは速い。", "今日は晴れです。"),
        ("ﾒﾓﾘ容量", "メモリを増やす。", "今日は晴れです。"),
        ("猫の寿命", "猫は長く生きる。", "今日は晴れです。"),
        ("长城有多长", "万里长城全长两万公里。", "今天天气很好。"),
        ("서울의 인구", "서울은 큰 도시이다.", "오늘 날씨가 좋다."),
        ("ประชากรกรุงเทพ", "กรุงเทพมีคนมาก", "วันนี้ฝนตก"),
        ("भारत की राजधानी", "दिल्ली राजधानी है", "मौसम अच्छा है"),
        ("население Москвы", "В Москве живут люди.", "Идёт дождь."),
        ("Wie lang ist die Kündigungsfrist?", "Eine Frist von drei Monaten.", "Es regnet."),
        ("عاصمة مصر", "القاهرة هي العَاصِمَة", "الجو جميل"),
        ("What is a café?", "A CAFE sells coffee.", "What is a shop?"),
        ("What is C++?", "C++ has templates.", "C has macros, C# has events."),
        ("set worker threads", "TOKIO_WORKER_THREADS", "A sunset."),
        ("The Who", "The Who played.", "A band played."),
    ],
)
def test_words_match_in_every_script_and_form(question, match, stranger):
    found, missed = scores(question, [match, stranger])
    assert found > 0
    assert missed == 0


def test_a_rare_word_counts_for_more_than_a_common_one():
    rare, common, *_ = scores("kiwi bird", ["kiwi", "bird", "bird", "bird"])
    assert rare > common


def test_keywords_that_repeat_the_question_add_nothing():
    terms = Terms.of("How tall are kiwis?", ["Kiwi", "height"], english=True)
    assert list(terms.hinted) == [" height "]


def test_the_longest_question_has_a_bounded_number_of_terms():
    question = "".join(map(chr, range(0x4E00, 0x4E00 + 2000)))
    terms = Terms.of(question, [question[::-1]] * 20, english=False)
    assert len(terms.asked) == len(terms.hinted) == 100


@pytest.mark.parametrize(
    "text",
    [
        "",
        "?!",
        "Running_Dogs, don't; a+b C++ c+++ C# #1 C#x F#_y",
        "“Cafés”—naïve\xa0ＧＰＵs cafe\u0301s ½ İstanbul",
        "Pythonの関数とlists、서울은",
        "x" * 100 + "ing lone\ud800halves",
    ],
)
def test_the_english_normal_form_is_the_stems_of_the_words(text):
    stems = Stemmer.Stemmer("english").stemWords(words(text))
    assert normal_forms([text, text], english=True) == [f" {' '.join(stems)} "] * 2
