"""The language codes that You.com and Brave's API take. They refuse any other."""

from mcpsurfr.sources.query import Query

_PLAIN_CODES = """
    ar bg bn ca cs da de en es et eu fi fr gl gu he hi hr hu is it ja kn ko lt lv ml mr ms nl pa pl
    ro ru sk sl sr sv ta te th tr uk vi
"""
_BY_LANGUAGE = {code: code for code in _PLAIN_CODES.split()} | {
    "no": "nb",
    "pt": "pt-pt",
    "zh": "zh-hans",
}
_BY_REGION = {"br-pt": "pt-br", "gb-en": "en-gb", "hk-zh": "zh-hant", "tw-zh": "zh-hant"}


def language(query: Query) -> str:
    """In lower case, or empty if the query has no region or they lack its language."""
    if not query.country:
        return ""
    return _BY_REGION.get(query.region) or _BY_LANGUAGE.get(query.language, "")
