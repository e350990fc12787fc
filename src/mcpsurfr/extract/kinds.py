"""What a body is, from its declared type and its first bytes, since servers often mislabel."""

import re
from typing import Literal

from mcpsurfr.faults import Cause, Unreadable

Kind = Literal["html", "pdf", "text"]

# A PDF's header may stand anywhere in its first 1,024 bytes.
HEAD_BYTES = 1024
# Compressed data is a tenth control bytes; real text has a stray one at most.
_MOST_CONTROLS = 0.02

_CONTROLS = re.compile(rb"[\x00-\x08\x0e-\x1a\x1c-\x1f]")
_HTML_START = re.compile(
    rb"(?:<\?xml[^>]*>\s*)?(?><!--.*?-->\s*)*+<(?:!doctype\s+html|html|head|body)[\s>]", re.I | re.S
)
_HTML_TAG = re.compile(rb"<(?:title|meta|script|div|p|h1|table)[\s>]", re.I)
_UNLABELLED = ("", "application/octet-stream", "binary/octet-stream", "application/unknown", "*/*")
_SIGNATURES = {
    b"\x89PNG": "image/png",
    b"\xff\xd8\xff": "image/jpeg",
    b"GIF87a": "image/gif",
    b"GIF89a": "image/gif",
    b"PK\x03\x04": "application/zip",
    b"\x1f\x8b": "application/gzip",
    b"%!PS": "application/postscript",
    b"{\\rtf": "application/rtf",
}
# A reason repeats a declared type only from this list, so that a server cannot write in it.
_NAMED = re.compile(
    r"image/(?:png|jpeg|gif|webp|avif|bmp|tiff|svg\+xml)|audio/(?:mpeg|ogg|wav|mp4)"
    r"|video/(?:mp4|webm|mpeg|quicktime)|font/(?:woff2?|ttf|otf)"
    r"|application/(?:zip|gzip|x-tar|x-xz|x-bzip2|x-7z-compressed|epub\+zip|wasm|msword|rtf"
    r"|postscript|vnd\.ms-(?:excel|powerpoint)|vnd\.openxmlformats-officedocument\."
    r"(?:wordprocessingml\.document|spreadsheetml\.sheet|presentationml\.presentation))"
)


def kind_of(declared: str, charset: str | None, head: bytes) -> Kind:
    """`declared` is a lower-case media type. Raises for anything that we cannot read."""
    start = head.removeprefix(b"\xef\xbb\xbf").lstrip()
    is_text_type = declared.startswith("text/") or declared.endswith(("json", "xml", "script"))
    if start.startswith(b"%PDF-") or (not is_text_type and re.search(rb"[\r\n]%PDF-\d", head)):
        return "pdf"
    # Plain text that starts like HTML is somebody's source file.
    if _HTML_START.match(start) and (declared == "text/xml" or not declared.startswith("text/")):
        return "html"

    signed = next((name for mark, name in _SIGNATURES.items() if head.startswith(mark)), None)
    if named := declared if _NAMED.fullmatch(declared) else signed:
        raise Unreadable(Cause.UNSUPPORTED_TYPE, named)
    family = declared.partition("/")[0]
    # Servers take TypeScript's `.ts` for a video stream.
    if family in ("image", "audio", "video", "font") and declared != "video/mp2t":
        raise Unreadable(Cause.UNSUPPORTED_TYPE, family)
    if declared == "application/pdf":
        return "pdf"
    if _is_binary(head, charset) and not _HTML_START.match(start):
        raise Unreadable(Cause.UNSUPPORTED_TYPE, "(binary data)")
    if declared in ("text/html", "application/xhtml+xml"):
        return "html"
    return "html" if declared in _UNLABELLED and _HTML_TAG.match(start) else "text"


def _is_binary(head: bytes, charset: str | None) -> bool:
    if head.startswith((b"\xff\xfe", b"\xfe\xff")) or (charset or "").startswith("utf-16"):
        return False
    # ISO-2022-JP's escape byte is not among the controls counted.
    return len(_CONTROLS.findall(head)) > max(1, _MOST_CONTROLS * len(head))
