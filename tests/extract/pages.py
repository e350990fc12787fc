"""Pages to test on, and ways to read them."""

from mcpsurfr.extract import extract
from mcpsurfr.extract.markdown import markdown
from mcpsurfr.page import Download

URL = "https://harbour.example/guide/tides"

ENGLISH = [
    "The tide tables for the outer harbour are worked out a year ahead, from thirty-seven "
    "constituents that were fitted to a century of readings at the old stone pier.",
    "Spring tides follow the new and the full moon by about two days. On those days the bar dries "
    "for an hour, and boats that draw more than a metre have to wait outside.",
    "A strong westerly can add half a metre to the predicted height, while high pressure takes "
    "some away. The harbour office posts a correction each morning at six.",
    "Visitors should call the office before they enter, and keep the green beacon well to "
    "starboard. The channel moves after every winter, so old charts are of little use.",
    "Moorings are let by the night or by the week. Water and power are laid on at the east quay, "
    "and diesel can be had from the barge whenever there is enough depth beside it.",
    "The gauge itself is a float in a well, read by a wheel that was made in 1921. A radar gauge "
    "has stood beside it for ten years, and the two agree to within a centimetre.",
    "In fog the horn sounds twice a minute from the end of the breakwater. Do not steer for it, "
    "as the rocks run out for a cable to the south of the light, and cover at half tide.",
]
JAPANESE = [
    "外港の潮汐表は、古い石の桟橋で百年にわたって記録された観測値をもとに、一年先まで計算されています。計算には三十七の分潮が使われます。",
    "大潮は新月と満月のおよそ二日後に起こります。その日は砂州が一時間ほど干上がるため、喫水が一メートルを超える船は沖で待たなければなりません。",
    "強い西風が吹くと、潮位は予測より五十センチほど高くなることがあります。港の事務所は毎朝六時に補正値を掲示しています。",
    "初めて入港する方は、事前に事務所へ連絡し、緑の灯標を右に見て進んでください。航路は冬ごとに動くので、古い海図は役に立ちません。",
    "係留は一泊または一週間の単位で申し込めます。水と電気は東の岸壁にあり、軽油は水深が十分なときに給油船から購入できます。",
    "検潮器は井戸の中の浮きで、一九二一年に作られた歯車で読み取ります。十年前からはレーダー式も併用され、差は一センチ以内です。",
    "霧の日には、防波堤の先端から一分に二回、霧笛が鳴ります。灯台の南には岩礁が続いているので、音に向かって進んではいけません。",
]


def paragraphs(texts):
    return "".join(f"<p>{text}</p>" for text in texts)


def site(content, head="", title="Tides"):
    """`content` among a site's usual furniture."""
    menu = "".join(f'<li><a href="/part/{n}">MENU {n}</a></li>' for n in range(12))
    return (
        f"<!doctype html><html><head>{head}<title>{title}</title></head><body>"
        f"<header><nav><ul>{menu}</ul></nav></header>"
        '<div class="cookie-banner"><p>COOKIES help us run this site.</p></div>'
        f"<main><article><h1>{title}</h1>{content}"
        '<div class="share-buttons"><a href="/share">SHARE this</a></div></article></main>'
        f'<div class="sidebar"><ul>{menu}</ul></div>'
        "<footer><p>FOOTER, all rights reserved.</p></footer></body></html>"
    )


def read(html, **options):
    body = html.encode() if isinstance(html, str) else html
    return extract(Download(URL, "html", body, **options))


def main_text(html, links=True, **options):
    return markdown((block for block in read(html, **options).blocks if block.main), links=links)


def converted(html, links=True):
    """The whole of a fragment, with nothing left to the model."""
    return main_text(html, links, content_only=True)


def pdf(pages, info="", trailer="", annotations=""):
    """A PDF whose pages are lists of (font, size, x, y, text). The fonts are Sans, Mono and Ja."""
    objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        f"<< /Type /Pages /Count {len(pages)} /Kids ["
        + " ".join(f"{5 + 2 * n} 0 R" for n in range(len(pages)))
        + "] >>",
        f"<< {info} >>",
        "<< /Font << /Sans << /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>"
        " /Mono << /Type /Font /Subtype /Type1 /BaseFont /Courier >>"
        " /Ja << /Type /Font /Subtype /Type0 /BaseFont /HeiseiMin-W3 /Encoding /UniJIS-UCS2-H"
        " /DescendantFonts [<< /Type /Font /Subtype /CIDFontType0 /BaseFont /HeiseiMin-W3"
        " /CIDSystemInfo << /Registry (Adobe) /Ordering (Japan1) /Supplement 2 >> >>] >> >> >>",
    ]
    for n, lines in enumerate(pages):
        stream = "\n".join(
            f"BT /{font} {size} Tf {x} {y} Td "
            f"<{text.encode('utf-16-be' if font == 'Ja' else 'ascii').hex()}> Tj ET"
            for font, size, x, y, text in lines
        )
        objects += [
            "<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Resources 4 0 R"
            f" /Contents {6 + 2 * n} 0 R /Annots [{annotations}] >>",
            f"<< /Length {len(stream)} >>\nstream\n{stream}\nendstream",
        ]
    body, table = "%PDF-1.4\n", "0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{content}\nendobj\n"
    size = len(objects) + 1
    return (
        f"{body}xref\n0 {size}\n{table}trailer\n<< /Size {size} /Root 1 0 R /Info 3 0 R"
        f" {trailer} >>\nstartxref\n{len(body)}\n%%EOF"
    ).encode()
