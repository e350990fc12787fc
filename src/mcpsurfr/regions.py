"""Regions as people write them, brought to one form: `country-language`, in ISO codes."""

import re
import unicodedata
from collections import Counter

ANYWHERE = "wt-wt"

# Each country with the languages searched in there, the main one first. A language alone stands
# for the first country that has it as its main one, or else the first that has it at all.
_COUNTRIES = """
    us:en,es gb:en,cy de:de fr:fr es:es,ca,eu,gl it:it br:pt cn:zh jp:ja kr:ko ru:ru nl:nl sa:ar
    gr:el ro:ro rs:sr my:ms,en,zh in:en,hi,ta,te,mr,gu,kn,ml,pa,bn bd:bn tz:sw,en al:sq tr:tr
    ae:ar,en am:hy ar:es at:de au:en az:az ba:bs,hr,sr be:nl,fr,de bg:bg bh:ar bo:es by:ru,be
    ca:en,fr ch:de,fr,it ci:fr cl:es cm:fr,en co:es cr:es cu:es cy:el cz:cs dk:da do:es dz:ar,fr
    ec:es ee:et eg:ar et:am fi:fi,sv ge:ka gh:en gt:es hk:zh,en hn:es hr:hr hu:hu id:id,en
    ie:en,ga il:he,en iq:ar ir:fa is:is jm:en jo:ar ke:en,sw kh:km kw:ar kz:kk,ru la:lo lb:ar,fr
    li:de lk:si,ta lt:lt lu:fr,de lv:lv ly:ar ma:ar,fr md:ro me:sr mk:mk mm:my mn:mn mo:zh mt:mt,en
    mx:es ng:en ni:es no:no np:ne nz:en om:ar pa:es pe:es ph:en,tl pk:en,ur pl:pl pr:es pt:pt py:es
    qa:ar se:sv sg:en,zh si:sl sk:sk sn:fr sv:es th:th,en tn:ar,fr tw:zh ua:uk,ru ug:en uy:es uz:uz
    ve:es vn:vi,en za:en,af zw:en
"""
_LANGUAGES_OF = {entry[:2]: entry[3:].split(",") for entry in _COUNTRIES.split()}
_LAST_FIRST = list(reversed(_LANGUAGES_OF.items()))
_SPOKEN_IN = {language: country for country, languages in _LAST_FIRST for language in languages}
_MAIN_IN = {languages[0]: country for country, languages in _LAST_FIRST}
_COUNTRY_OF = _SPOKEN_IN | _MAIN_IN
_COUNTRY_ALIASES = {"uk": "gb", "xa": "sa", "ct": "es", "usa": "us", "419": "mx"}
_LANGUAGE_ALIASES = {"jp": "ja", "kr": "ko", "tzh": "zh", "nb": "no", "nn": "no", "fil": "tl"}
_REGION_ALIASES = dict.fromkeys(
    ("wt-wt", "wt", "all", "any", "global", "world", "worldwide"), ANYWHERE
) | {
    "zh-hans": "cn-zh",
    "zh-hant": "tw-zh",
    # DuckDuckGo's own spellings.
    "sl-sl": "si-sl",
    "xl-es": "mx-es",
    "ue-es": "us-es",
}

# By the first word of a letter's Unicode name.
_SCRIPTS = {
    "HANGUL": "kr-ko",
    "CYRILLIC": "ru-ru",
    "ARABIC": "sa-ar",
    "HEBREW": "il-he",
    "GREEK": "gr-el",
    "THAI": "th-th",
    "DEVANAGARI": "in-hi",
    "BENGALI": "bd-bn",
    "TAMIL": "in-ta",
    "TELUGU": "in-te",
    "GEORGIAN": "ge-ka",
    "ARMENIAN": "am-hy",
    "KHMER": "kh-km",
}
# Letters that set a language apart from the largest one written in its script.
_DISTINCTIVE_LETTERS = {
    "CYRILLIC": {"kz-kk": "әғқңұ", "by-be": "ў", "ua-uk": "іїєґ", "rs-sr": "ђћџљњј"},
    "ARABIC": {"pk-ur": "ٹڈڑںے", "ir-fa": "پچژگکی"},
}
_HAN_CHARSETS = {"jp-ja": "shift_jis", "cn-zh": "gb2312", "tw-zh": "big5"}
# Lower follows a question that is mostly code names; higher ignores a quoted foreign word.
_LEAST_SHARE = 0.25
# A syllable or an ideograph says about as much as this many letters.
_DENSE_WEIGHT = 3


def parse(value: str) -> str:
    """`jp-ja` for `jp-jp`, `ja-JP`, `ja_JP`, `ja` or `JP`; `ANYWHERE` for no region."""
    written = unicodedata.normalize("NFKC", value).strip()
    codes = re.split(r"[-_\s]+", re.sub(r"(?i)\.utf-?8$", "", written))
    if alias := _REGION_ALIASES.get("-".join(codes).lower()):
        return alias
    if len(codes) == 3 and len(codes[1]) == 4:
        del codes[1]  # A script, as in zh-Hant-TW.
    readings = []
    if len(codes) == 1:
        readings = _read_one_code(*codes)
    elif len(codes) == 2:
        readings = _read_two_codes(*codes)
    if len(readings) > 1:
        raise ValueError(f"{written!r} is ambiguous: write {' or '.join(readings)}")
    if not readings:
        raise ValueError(
            f"{written[:40]!r} is not a region: write a country (DE), a language (ja), "
            "both (ja-JP, us-en) or wt-wt for none"
        )
    return readings[0]


def _country(code: str) -> str:
    return _COUNTRY_ALIASES.get(code.lower(), code.lower())


def _language(code: str) -> str:
    return _LANGUAGE_ALIASES.get(code.lower(), code.lower())


def _read_one_code(code: str) -> list[str]:
    country, language = _country(code), _language(code)
    as_country = [f"{country}-{_LANGUAGES_OF[country][0]}"] if country in _LANGUAGES_OF else []
    home = _COUNTRY_OF.get(language)
    if not home:
        return as_country
    if as_country and (code.isupper() or language in _LANGUAGES_OF[country] or home == country):
        return as_country
    if as_country and _LANGUAGES_OF[home][0] != language:
        return as_country  # `ca` is Canada sooner than Catalan.
    return [*as_country, f"{home}-{language}"]


def _read_two_codes(first: str, second: str) -> list[str]:
    orders = [(_country(first), _language(second)), (_country(second), _language(first))]
    known = [
        (country, language)
        for country, language in dict.fromkeys(orders)
        if country in _LANGUAGES_OF and language in _COUNTRY_OF
    ]
    usual = [
        (country, language) for country, language in known if language in _LANGUAGES_OF[country]
    ]
    readings = usual or known
    if len(readings) > 1 and first.islower() and second.isupper():
        readings = readings[1:]
    return [f"{country}-{language}" for country, language in readings]


def for_text(question: str) -> str | None:
    """The region that a question's script points to. Latin letters point to none."""
    text = unicodedata.normalize("NFKC", question).lower()
    weights: Counter[str] = Counter()
    han, kana = "", False
    for letter in filter(str.isalpha, text):
        script = unicodedata.name(letter, "").partition(" ")[0]
        if script == "CJK":
            han += letter
        elif script.startswith(("HIRAGANA", "KATAKANA")):
            script, kana = "CJK", True
        weights[script] += _DENSE_WEIGHT if script in ("CJK", "HANGUL") else 1
    total = weights.total()
    del weights["LATIN"]
    script, weight = max(weights.items(), key=lambda item: item[1], default=("", 0))
    if weight < max(_DENSE_WEIGHT, _LEAST_SHARE * total):
        return None
    if script == "CJK":
        return "jp-ja" if kana else _for_han(han)
    for region, letters in _DISTINCTIVE_LETTERS.get(script, {}).items():
        if set(letters) & set(text):
            return region
    return _SCRIPTS.get(script)


def _for_han(han: str) -> str | None:
    """Ideographs alone: the one country whose national character set holds them best."""
    held = {region: len(han.encode(charset, "ignore")) for region, charset in _HAN_CHARSETS.items()}
    best = [region for region, size in held.items() if size == max(held.values())]
    return best[0] if len(best) == 1 else None
