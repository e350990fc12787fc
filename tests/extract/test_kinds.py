import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mcpsurfr.extract.formats import kind_of
from mcpsurfr.faults import Unreadable

NOISE = random.Random(0).randbytes(1024)
OCTETS = "application/octet-stream"


@pytest.mark.parametrize(
    ("declared", "head", "kind"),
    [
        ("text/html", b"Bare words", "html"),
        ("text/html", "<p>日本語の文</p>".encode("iso-2022-jp") * 9, "html"),
        ("text/html", "<p>Hello</p>".encode("utf-16"), "html"),
        ("text/html", b"<html>" + bytes(100), "html"),
        ("", b"\xef\xbb\xbf\r\n<!-- a --> <!DOCTYPE HTML>", "html"),
        (OCTETS, b"<TITLE>Old page</TITLE>", "html"),
        ("application/xml", b'<?xml version="1.0"?>\n<html xmlns="">', "html"),
        ("application/pdf", b"<!doctype html><p>Sign in", "html"),
        ("application/pdf", b"%PDF-1.7\n" + NOISE, "pdf"),
        (OCTETS, b"%PDF-1.7\n" + NOISE, "pdf"),
        (OCTETS, b"Notice: oops\n%PDF-1.4\n", "pdf"),
        ("text/html", b"\n%PDF-1.7\n", "pdf"),
        ("text/plain", b"Each file starts with\n%PDF-1.7", "text"),
        ("text/plain", b"<!doctype html><p>A template's source", "text"),
        ("text/markdown", b"# Title", "text"),
        ("application/ld+json", b'{"a": 1}', "text"),
        ("application/rss+xml", b'<?xml version="1.0"?><rss>', "feed"),
        ("application/xml", b'<?xml version="1.0"?><project>', "text"),
        ("application/epub+zip", b"PK\x03\x04", "document"),
        (OCTETS, b"PK\x03\x04" + bytes(26) + b"[Content_Types].xml", "document"),
        ("application/vnd.ms-excel", b"name,depth\n", "text"),
        ("application/vnd.ms-excel", b"<table><tr>", "html"),
        ("text/plain", b'{"nbformat": 4', "notebook"),
        ("application/x-sh", b"#!/bin/sh\n", "text"),
        ("video/mp2t", b"export const a = 1;\n", "text"),
        (OCTETS, b"fn main() {}\n\x1a", "text"),
    ],
    ids=range(26),
)
def test_a_body_is_known_by_its_type_and_its_start(declared, head, kind):
    assert kind_of(declared, None, head) == kind


@pytest.mark.parametrize(
    ("declared", "head", "named"),
    [
        ("image/png", NOISE, "image/png"),
        ("image/svg+xml", b"<svg>", "image/svg+xml"),
        ("text/html", b"\x89PNG\r\n", "image/png"),
        (OCTETS, b"PK\x03\x04", "application/zip"),
        ("application/zip", b"PK\x03\x04" + bytes(26) + b"README", "application/zip"),
        ("text/plain", NOISE, "(binary data)"),
        ("video/mp2t", NOISE, "(binary data)"),
        ("image/words-of-the-server", NOISE, "image"),
        ("words/of-the-server", NOISE, "(binary data)"),
    ],
    ids=range(9),
)
def test_anything_else_is_skipped_by_a_type_in_our_own_words(declared, head, named):
    with pytest.raises(Unreadable) as caught:
        kind_of(declared, None, head)
    assert str(caught.value) == f"unsupported type {named}"


@given(st.sampled_from(["", "text/html", "text/plain", "application/json", OCTETS]), st.integers())
def test_noise_never_passes_for_text(declared, seed):
    with pytest.raises(Unreadable):
        kind_of(declared, None, b"\0" + random.Random(seed).randbytes(1023))
