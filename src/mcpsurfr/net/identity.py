"""The name that we give to services that ask programs to give one."""

from mcpsurfr import __version__, urls

USER_AGENT = f"mcpsurfr/{__version__}"

# Wikimedia forbids posing as a browser, for its pages as for its API.
# https://foundation.wikimedia.org/wiki/Policy:User-Agent_policy
_WIKIMEDIA = (
    "mediawiki.org",
    "w.wiki",
    "wikibooks.org",
    "wikidata.org",
    "wikifunctions.org",
    "wikimedia.org",
    "wikinews.org",
    "wikipedia.org",
    "wikiquote.org",
    "wikisource.org",
    "wikiversity.org",
    "wikivoyage.org",
    "wiktionary.org",
)


def is_wikimedia(url: str) -> bool:
    return urls.within(url, _WIKIMEDIA)


def with_contact(contact: str | None) -> str:
    return f"{USER_AGENT} ({contact})" if contact else USER_AGENT
