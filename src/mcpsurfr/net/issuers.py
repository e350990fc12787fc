"""Fetches the certificates that a server left out, from where its own say they are."""

from collections.abc import Awaitable, Callable

from mcpsurfr.net import chains

# For one server. Real chains lack one or two; more lets a server send us on more errands.
_MOST_DOWNLOADS = 5


async def missing_issuers(
    host: str, presented: bytes, trusted: bytes, download: Callable[[str], Awaitable[bytes]]
) -> bytes:
    """Those that link what `host` has `presented` to a `trusted` root, or nothing. All in PEM."""
    known = chains.from_pem(presented)
    if not known:
        return b""
    leaf, roots = known[0], chains.from_pem(trusted)
    asked: set[str] = set()
    while len(asked) < _MOST_DOWNLOADS:
        # The top of the chain so far is most likely the one whose issuer is missing.
        urls = (url for each in reversed(known) for url in chains.issuer_urls(each))
        if not (url := next((url for url in urls if url not in asked), "")):
            break
        asked.add(url)
        known += chains.from_download(await download(url))
        if middle := chains.verified_middle(host, leaf, known[1:], roots):
            return middle
    return b""
