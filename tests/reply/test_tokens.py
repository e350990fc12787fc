import time

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rs_bpe.bpe import openai

from mcpsurfr.reply.tokens import count_tokens

O200K = openai.o200k_base()
PIECES = [
    *["The ", "kiwi's ", "HTTPServer", " ", "   ", "\n", "\n\n", "\t", "12345", "3.14", "_", "> "],
    *["https://a.example/x-y#z", "`f(x)`", "| ", "…", "🥝", "Straße ", "Ääliö ", "Привет "],
    *["図書館は", "カタカナ", "。", "长城", "서울의 ", "สวัสดี", "नमस्ते ", "مرحبا ", "thế giới "],
]


@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_the_count_is_the_vocabularys_own(text):
    assert count_tokens(text) == O200K.count(text)


@pytest.mark.parametrize("unit", ["a", "A", " ", "鳥", "=", "\n "])
def test_a_long_run_is_counted_in_linear_time(unit):
    started = time.process_time()
    assert count_tokens(unit * 40_000) > 100
    assert time.process_time() - started < 3
