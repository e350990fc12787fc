"""What a body is, from its declared type and its first bytes, since servers often mislabel."""

import re
from dataclasses import dataclass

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
_ZIP, _OLE, _RTF = b"PK\x03\x04", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", b"{\\rtf"
# Servers also give these to CSV and HTML that is meant to be opened in Office.
_OFFICE_TYPE = re.compile(
    r"application/(?:epub|msword|rtf|vnd\.(?:ms-|openxmlformats|oasis\.opendocument))"
)
# The name of a zip archive's first entry, which stands at this offset.
_FIRST_NAME = 30
_OFFICE_PART = re.compile(
    rb"\[Content_Types\]|\[trash\]|_rels/|docProps/|word/|xl/|ppt/|customXml/|mimetype|OE?B?PS/"
    rb"|EPUB/|META-INF/(?:container|manifest)\.xml|(?:content|meta|styles)\.xml|Configurations2/"
)
_FEED = re.compile(
    rb"(?:<\?[^<>]*+>\s*+|(?><!--.*?-->)\s*+|<!DOCTYPE[^<>]*+>\s*+)*+"
    rb"<(?:rss[\s>]|(?:\w{1,9}:)?feed[\s>]|rdf:RDF\s[^<>]*purl\.org/rss)"
    rb"|\{.*?\"version\"\s*+:\s*+\"https?:\\?/\\?/jsonfeed\.org",
    re.S,
)
_NOTEBOOK = re.compile(rb'"(?:cell_type|nbformat|kernelspec)"\s*+:|\A\{\s*+"cells"\s*+:\s*+\[')
_SIGNATURES = {
    b"\x89PNG": "image/png",
    b"\xff\xd8\xff": "image/jpeg",
    b"GIF87a": "image/gif",
    b"GIF89a": "image/gif",
    _ZIP: "application/zip",
    b"\x1f\x8b": "application/gzip",
    b"%!PS": "application/postscript",
    _OLE: "application/x-ole-storage",
    _RTF: "application/rtf",
}
# A reason repeats a declared type only from this list, so that a server cannot write in it.
_NAMED = re.compile(
    r"image/(?:png|jpeg|gif|webp|avif|bmp|tiff|svg\+xml)|audio/(?:mpeg|ogg|wav|mp4)"
    r"|video/(?:mp4|webm|mpeg|quicktime)|font/(?:woff2?|ttf|otf)"
    r"|application/(?:zip|gzip|x-tar|x-xz|x-bzip2|x-7z-compressed|wasm|postscript)"
)


@dataclass(frozen=True, slots=True)
class Head:
    """What is known of a body before the rest of it has come."""

    media_type: str  # As declared, in lower case.
    charset: str | None
    data: bytes  # Its first `HEAD_BYTES`.

    @property
    def start(self) -> bytes:
        """`data` past any byte order mark and white space."""
        return self.data.removeprefix(b"\xef\xbb\xbf").lstrip()


def is_pdf(head: Head) -> bool:
    declared = head.media_type
    if head.start.startswith(b"%PDF-"):
        return True
    if declared.startswith("text/") or declared.endswith(("json", "xml", "script")):
        return False
    if re.search(rb"[\r\n]%PDF-\d", head.data):
        return True
    return declared == "application/pdf" and not (_HTML_START.match(head.start) or other_type(head))


def is_document(head: Head) -> bool:
    if head.data.startswith(_ZIP):
        return bool(_OFFICE_PART.match(head.data, _FIRST_NAME) or _is_for_office(head))
    return head.data.startswith((_OLE, _RTF))


def is_notebook(head: Head) -> bool:
    if not head.start.startswith(b"{"):
        return False
    return head.media_type == "application/x-ipynb+json" or bool(_NOTEBOOK.search(head.start))


def is_feed(head: Head) -> bool:
    is_declared = head.media_type.endswith(("/rss+xml", "/atom+xml", "/feed+json"))
    if is_declared and is_text(head) and not _HTML_START.match(head.start):
        return True
    is_utf_16 = head.data.startswith((b"\xff\xfe", b"\xfe\xff"))
    start = head.data.decode("utf-16", "ignore").lstrip().encode() if is_utf_16 else head.start
    return bool(_FEED.match(start))


def is_html(head: Head) -> bool:
    declared = head.media_type
    # Plain text that starts like HTML is somebody's source file.
    is_source = declared.startswith("text/") and declared != "text/xml"
    if _HTML_START.match(head.start) and not is_source:
        return True
    if declared in _UNLABELLED or _is_for_office(head):
        return is_text(head) and bool(_HTML_TAG.match(head.start))
    return declared in ("text/html", "application/xhtml+xml") and is_text(head)


def is_text(head: Head) -> bool:
    return not other_type(head) and (not _is_binary(head) or bool(_HTML_START.match(head.start)))


def other_type(head: Head) -> str:
    """The name of a type that is not text, if the label or the first bytes give one."""
    if _NAMED.fullmatch(head.media_type):
        return head.media_type
    for signature, name in _SIGNATURES.items():
        if head.data.startswith(signature):
            return name
    family = head.media_type.partition("/")[0]
    # Servers take TypeScript's `.ts` for a video stream.
    is_media = family in ("image", "audio", "video", "font") and head.media_type != "video/mp2t"
    return family if is_media else ""


def html_body_start(html: bytes) -> int:
    if not re.search(rb"<head[\s>]", html[:HEAD_BYTES], re.I):
        return 0
    head_end = re.search(rb"</head|<body", html, re.I)
    return head_end.end() if head_end else len(html)


def _is_for_office(head: Head) -> bool:
    return bool(_OFFICE_TYPE.match(head.media_type))


def _is_binary(head: Head) -> bool:
    if head.data.startswith((b"\xff\xfe", b"\xfe\xff")) or (head.charset or "").startswith(
        "utf-16"
    ):
        return False
    # ISO-2022-JP's escape byte is not among the controls counted.
    return len(_CONTROLS.findall(head.data)) > max(1, _MOST_CONTROLS * len(head.data))
