# /// script
# requires-python = ">=3.11"
# dependencies = ["catboost>=1.2,<2", "mcpsurfr", "scikit-learn>=1.5,<2", "scipy>=1.13,<2"]
#
# [tool.uv.sources]
# mcpsurfr = { path = "..", editable = true }
# ///
"""Trains the model that tells a page's main content from the rest, or measures it by folds.

    uv run training/content_model.py DATA            # writes src/mcpsurfr/extract/html/model.npz
    uv run training/content_model.py DATA --folds 4  # word F1 on sites left out of training

DATA holds files named *.labelled.jsonl.gz, with a page on each line: `source` (its address),
`kind`, `html`, and `content` (its main content as text). It may also be, or hold, a copy of
github.com/Murrough-Foley/web-content-extraction-benchmark or of its `dev` folder, where
`ground-truth/ID.json` labels `html/ID.html.gz`. Train again after any change to features.py or
layout.py, or to how pages are cut into blocks.

The shipped model was trained on 1,337 pages of WCXB, the Web Content Extraction Benchmark
(Murrough Foley, CC BY 4.0; labels drafted by a model and reviewed by its author), and 90 pages of
scrapinghub/article-extraction-benchmark (MIT; labelled by Zyte).
"""

import argparse
import gzip
import hashlib
import json
import re
import statistics
import tempfile
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
from catboost import CatBoostClassifier
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from mcpsurfr.extract.html.blocks import finished_blocks
from mcpsurfr.extract.html.content import apply_rules
from mcpsurfr.extract.html.drafts import Draft, Walked
from mcpsurfr.extract.html.features import block_features, context_features
from mcpsurfr.extract.html.layout import Layout
from mcpsurfr.extract.html.model import Model, Trees, feature_names, name_weights, table_of
from mcpsurfr.extract.html.reader import walk_download
from mcpsurfr.faults import Unreadable
from mcpsurfr.page import Download, Redirected

TARGET = Path(__file__).parents[1] / "src" / "mcpsurfr" / "extract" / "html" / "model.npz"
# A word in class names must occur on this many sites, so that the model learns no one site.
MIN_SITES = 12
# Blocks drawn from each page: more is slower, and adds little.
ROWS_A_PAGE = 160
# More trees score slightly better, and cost time on every page that is read.
TREES = {"first": 300, "second": 400}
NAMES = dict(zip(TREES, feature_names(), strict=True))
INNER_FOLDS = 3
# One article in this many is also learned in a long form. More would drown the other kinds of page.
LENGTHEN_EVERY = 10
ADDED_PARAGRAPHS = (50, 600)


@dataclass
class Example:
    site: str
    group: str
    wanted: Counter[str]
    page: Layout | None = None
    label: np.ndarray | None = None  # The share of each block that is in the main content.
    rows: np.ndarray | None = None
    weight: np.ndarray | None = None


def words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", text).casefold())


def align(blocks: list[list[str]], content: list[str]) -> np.ndarray:
    """Each word of the content goes to one block. Long blocks choose first, so that a menu's
    "Home" does not count for the same word in a paragraph."""
    places = defaultdict(list)
    for size in range(1, 5):
        for at in range(len(content) - size + 1):
            places[tuple(content[at : at + size])].append(at)
    owner, label = [-1] * len(content), np.zeros(len(blocks))

    def claim(number: int) -> None:
        block, matched, last = blocks[number], {}, -1
        size = min(4, len(block))
        for n in range(len(block) - size + 1):
            free = [
                at
                for at in places.get(tuple(block[n : n + size]), ())[:200]
                if all(o == -1 for o in owner[at : at + size])
            ]
            if free:
                last = next((at for at in free if at > last), free[0])
                matched |= {n + k: last + k for k in range(size)}
        if len(matched) >= 0.4 * len(block):
            label[number] = len(matched) / len(block)
            for at in matched.values():
                owner[at] = number

    for number, block in enumerate(blocks):
        if len(block) >= 10:
            claim(number)
    anchors = np.flatnonzero(label > 0.5) if label.max() > 0.5 else np.zeros(1)
    short = [n for n, block in enumerate(blocks) if 0 < len(block) < 10]
    for number in sorted(short, key=lambda n: (-len(blocks[n]), np.abs(anchors - n).min())):
        claim(number)
    return label


def records(folder: Path) -> Iterator[tuple[str, dict[str, str]]]:
    """Each labelled page, with the name of its data set."""
    for path in sorted(folder.glob("*.labelled.jsonl.gz")):
        with gzip.open(path, "rt", encoding="utf-8") as lines:
            for line in lines:
                yield path.name.split(".")[0], json.loads(line)
    for path in sorted(folder.glob("**/ground-truth/*.json")):
        label = json.loads(path.read_text(encoding="utf-8"))
        page = path.parents[1] / "html" / f"{path.stem}.html.gz"
        record = {
            "source": label.get("url") or "",
            "kind": label.get("_internal", {}).get("page_type", {}).get("primary", "unknown"),
            "html": gzip.decompress(page.read_bytes()).decode(errors="replace"),
            "content": label["ground_truth"].get("main_content") or "",
        }
        if record["content"]:
            yield "wcxb", record


def examples(folder: Path) -> Iterator[Example]:
    random = np.random.default_rng(0)
    for name, record in records(folder):
        url, content = record["source"], words(record["content"])
        host = (urlsplit(url).hostname or record["content"][:40]).split(".")
        site = ".".join(host[-3:] if host[-2:-1] in (["co"], ["com"]) else host[-2:])
        example = Example(site, f"{name}/{record['kind']}", Counter(content))
        download = Download(url or "https://example.org/", "html", record["html"].encode(), "utf-8")
        try:
            source = walk_download(download)
        except (Unreadable, Redirected):
            yield example
            continue
        example.page = Layout(source.walked, source.metadata)
        example.label = align([words(draft.text) for draft in source.walked.drafts], content)
        draw_rows(example, random)
        yield example


def draw_rows(example: Example, random: np.random.Generator) -> None:
    """A block matters as much as it moves its page's F1; short ones a little more, as they are a
    page's headings and values."""
    sizes = np.array([len(words(draft.text)) for draft in example.page.walked.drafts])
    worth = (sizes + 2 * (sizes > 0)) / (example.wanted.total() + 0.1 * sizes.sum() + 50)
    drawn = np.minimum(1, ROWS_A_PAGE * (worth + 1e-9) / (worth + 1e-9).sum())
    example.rows = np.flatnonzero(random.random(len(sizes)) < drawn)
    example.weight = ROWS_A_PAGE * (worth / drawn)[example.rows]


def paragraphs(example: Example) -> list[int]:
    """The blocks of its main content that are paragraphs in a box of their own."""
    page = example.page
    alone = (page.end - page.start)[page.box] == 1
    return [
        number
        for number in np.flatnonzero((example.label > 0.9) & alone & (page.linked < 0.5))
        if page.walked.drafts[number].kind == "prose" and page.ends_with["stop"][number]
    ]


def lengthened(pages: list[Example]) -> Iterator[Example]:
    """Copies of articles with hundreds of other pages' paragraphs in the middle. The labelled
    pages have few long texts, and the labels of those often stop before the text does."""
    random = np.random.default_rng(0)
    texts = [e.page.walked.drafts[number].text for e in pages for number in paragraphs(e)]
    articles = [e for e in pages if e.group.endswith("/article") and len(paragraphs(e)) > 4]
    for example in articles[::LENGTHEN_EVERY]:
        own = paragraphs(example)
        count = int(np.exp(random.uniform(*np.log(ADDED_PARAGRAPHS))))
        added = [texts[n] for n in random.choice(len(texts), count)]
        after = own[len(own) // 2]
        copy = replace(
            example,
            wanted=example.wanted + Counter(words(" ".join(added))),
            page=Layout(with_paragraphs(example.page.walked, after, added), example.page.metadata),
            label=np.insert(example.label, after + 1, np.ones(count)),
        )
        draw_rows(copy, random)
        yield copy


def with_paragraphs(walked: Walked, after: int, texts: list[str]) -> Walked:
    """With more paragraphs like the block `after`, straight after it."""
    like, count = walked.drafts[after], len(texts)
    boxes = [
        replace(
            box,
            start=box.start + count * (box.start > after),
            end=box.end + count * (box.end > after and number != like.box),
        )
        for number, box in enumerate(walked.boxes)
    ]
    added = []
    for number, text in enumerate(texts, after + 1):
        added.append(Draft("prose", text, "", 0, box=len(boxes)))
        boxes.append(replace(boxes[like.box], start=number, end=number + 1))
    return Walked([*walked.drafts[: after + 1], *added, *walked.drafts[after + 1 :]], boxes)


def split(pages: list[Example], folds: int, salt: str) -> Iterator[tuple[list[int], list[int]]]:
    """The pages to learn from and those to leave out, with no site on both sides."""
    fold = np.array([hashlib.sha256((e.site + salt).encode()).digest()[0] % folds for e in pages])
    for n in range(folds):
        yield list(np.flatnonzero(fold != n)), list(np.flatnonzero(fold == n))


def targets(pages: list[Example]) -> tuple[np.ndarray, np.ndarray]:
    labels = np.concatenate([e.label[e.rows] for e in pages])
    # A small data set counts for more a page, or its kind of site would be drowned.
    sets = Counter(e.group.split("/")[0] for e in pages)
    boost = {name: (max(sets.values()) / size) ** 0.4 for name, size in sets.items()}
    return labels, np.concatenate([e.weight * boost[e.group.split("/")[0]] for e in pages])


def word_counts(example: Example, column: dict[str, int]) -> sparse.csr_matrix:
    """For each drawn block: the words on its two nearest boxes, then those on all of its boxes."""
    page, rows = example.page, example.rows
    cells = [(n, column[w]) for n, name in enumerate(page.words) for w in name if w in column]
    shape = len(page.words), len(column)
    named = sparse.csr_matrix((np.ones(len(cells)), np.array(cells, int).reshape(-1, 2).T), shape)
    boxes, own = named[page.name], page.box[rows]
    holds = sparse.csr_matrix((page.start <= rows[:, None]) & (rows[:, None] < page.end))
    return sparse.hstack([boxes[own] + boxes[page.parent[own]], holds @ boxes], format="csr")


def fit_words(pages: list[Example], counts: list, vocabulary: list[str]) -> dict[str, complex]:
    labels, weights = targets(pages)
    fitted = LogisticRegression(C=0.003, max_iter=200)
    fitted.fit(sparse.vstack(counts), labels > 0.5, sample_weight=weights)
    near, far = fitted.coef_.reshape(2, -1)
    return dict(zip(vocabulary, (near + 1j * far).tolist(), strict=True))


def fit_trees(pages: list[Example], tables: list[np.ndarray], stage: str) -> Trees:
    count = TREES[stage]
    labels, weights = targets(pages)
    rows = np.concatenate([table[:, e.rows].T for e, table in zip(pages, tables, strict=True)])
    fitted = CatBoostClassifier(
        loss_function="CrossEntropy",
        iterations=count,
        depth=6,
        learning_rate=0.09,
        l2_leaf_reg=100,
        rsm=0.15,
        border_count=32,
        thread_count=1,
        verbose=False,
        allow_writing_files=False,
    ).fit(rows, labels, sample_weight=weights)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "trees.json")
        fitted.save_model(str(path), format="json")
        trees = json.loads(path.read_text(encoding="utf-8"))["oblivious_trees"]
    features, borders = np.zeros((6, count), np.intp), np.full((6, count), np.inf, np.float32)
    leaves = np.zeros((count, 64), np.float32)
    for n, tree in enumerate(trees):
        leaves[n, : len(tree["leaf_values"])] = tree["leaf_values"]
        for level, question in enumerate(tree["splits"]):
            features[level, n] = question["float_feature_index"]
            borders[level, n] = question["border"]
    return Trees(NAMES[stage], features, borders, leaves)


def train(pages: list[Example]) -> Model:
    """Each stage learns from what the one before says of sites that it has not seen."""
    pages = [example for example in pages if example.page]
    pages += list(lengthened(pages))
    sites = defaultdict(set)
    for example in pages:
        for word in set().union(*example.page.words):
            sites[word].add(example.site)
    vocabulary = sorted(word for word, seen in sites.items() if len(seen) >= MIN_SITES)
    column = {word: n for n, word in enumerate(vocabulary)}
    counts = [word_counts(example, column) for example in pages]

    tables, stacked = [None] * len(pages), [None] * len(pages)
    for kept, left in split(pages, 2 * INNER_FOLDS, "words"):
        known = fit_words([pages[n] for n in kept], [counts[n] for n in kept], vocabulary)
        for n in left:
            page = pages[n].page
            features = block_features(page, name_weights(page, known))
            tables[n] = table_of(features, NAMES["first"], page.count)
    for kept, left in split(pages, INNER_FOLDS, "trees"):
        trees = fit_trees([pages[n] for n in kept], [tables[n] for n in kept], "first")
        for n in left:
            context = context_features(pages[n].page, trees.chance(tables[n]))
            added = table_of(context, NAMES["second"][len(tables[n]) :], pages[n].page.count)
            stacked[n] = np.concatenate([tables[n], added])
    return Model(
        fit_words(pages, counts, vocabulary),
        fit_trees(pages, tables, "first"),
        fit_trees(pages, stacked, "second"),
    )


def f1(example: Example, model: Model) -> float:
    if not (page := example.page):
        return 0.0
    # Finishing changes the drafts, which another fold may yet learn from.
    walked = replace(page.walked, drafts=[replace(draft) for draft in page.walked.drafts])
    blocks = finished_blocks(walked, apply_rules(page, model.chance(page)))
    main = [block for block in blocks if block.main]
    texts = [block.text for block in main] + list({block.header for block in main})
    got = Counter(words(" ".join(texts)))
    return 2 * (got & example.wanted).total() / max(1, got.total() + example.wanted.total())


def report(scores: list[tuple[str, float]]) -> None:
    groups = defaultdict(list)
    for group, score in scores:
        groups[group].append(score)
        groups[group.split("/")[0]].append(score)
    for group, found in sorted(groups.items()):
        print(f"{group:24}{len(found):6} pages   F1 {statistics.mean(found):.3f}")


def save(model: Model) -> None:
    arrays = {
        "words": np.array(list(model.words)),
        "weights": np.array(list(model.words.values()), np.complex64),
    }
    for name, trees in (("first", model.first), ("second", model.second)):
        arrays[f"{name}_names"] = np.array(trees.names)
        arrays[f"{name}_features"] = trees.features.astype(np.uint16)
        arrays[f"{name}_borders"] = trees.borders
        arrays[f"{name}_leaves"] = trees.leaves.astype(np.float16)
    np.savez_compressed(TARGET, **arrays)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, help="the folder of labelled pages")
    parser.add_argument("--folds", type=int, help="measure on left-out sites, and write nothing")
    options = parser.parse_args()
    pages = list(examples(options.data))
    scores = []
    if options.folds:
        for kept, left in split(pages, options.folds, "test"):
            model = train([pages[n] for n in kept])
            scores += [(pages[n].group, f1(pages[n], model)) for n in left]
    else:
        save(model := train(pages))
        print("On the pages that it was trained on:")
        scores = [(example.group, f1(example, model)) for example in pages]
    report(scores)


if __name__ == "__main__":
    main()
