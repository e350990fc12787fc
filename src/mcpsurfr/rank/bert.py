"""A BERT or XLM-R cross-encoder's forward pass, on numpy."""

import json
import math
import mmap
import weakref
from collections.abc import Sequence
from pathlib import Path
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer, Truncation

Floats: TypeAlias = NDArray[np.float32]

# Longer inputs keep more of an outsize passage, at a cost that grows faster than the length.
_MAX_TOKENS = 256
# Tokens multiplied at once: enough to keep BLAS busy, few enough to stay in the cache.
_BATCH_TOKENS = 640
_WORDS = "embeddings.word_embeddings.weight"


class _Table:
    """The word embeddings: most of a model's file, of which a text needs a few rows."""

    def __init__(self, path: Path, start: int, shape: tuple[int, ...]) -> None:
        self._file, self._start, self._shape = path.open("rb"), start, shape
        weakref.finalize(self, self._file.close)

    def mapped(self) -> Floats:
        """Mapped afresh each time, so that the rows which were read do not stay resident."""
        memory = mmap.mmap(self._file.fileno(), 0, access=mmap.ACCESS_READ)
        return np.ndarray(self._shape, "<f4", memory, self._start)


def _read_weights(path: Path) -> tuple[_Table, dict[str, Floats]]:
    """A safetensors file's float32 tensors, named without the architecture's prefix."""
    weights: dict[str, Floats] = {}
    with path.open("rb") as file:
        size = int.from_bytes(file.read(8), "little")
        for name, entry in json.loads(file.read(size)).items():
            if entry.get("dtype") != "F32":
                continue
            name = name.removeprefix("bert.").removeprefix("roberta.")
            start, shape = 8 + size + entry["data_offsets"][0], tuple(entry["shape"])
            if name == _WORDS:
                table = _Table(path, start, shape)
            else:
                # Copied, since the files do not align their tensors and BLAS needs them aligned.
                file.seek(start)
                weights[name] = np.fromfile(file, "<f4", math.prod(shape)).reshape(shape)
    return table, weights


def _gelu(x: Floats) -> Floats:
    """The tanh form, as numpy has no erf. It moves a score by about 0.01."""
    y = x * x
    y *= 0.044715 * math.sqrt(2 / math.pi)
    y += math.sqrt(2 / math.pi)
    y *= x
    np.tanh(y, out=y)
    y += 1
    y *= x
    y *= 0.5
    return y


class CrossEncoder:
    """Scores how well texts answer a question. Safe to share between threads."""

    def __init__(self, folder: Path) -> None:
        config = json.loads((folder / "config.json").read_text(encoding="utf-8"))
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json")).compile()
        self._table, self._weights = _read_weights(folder / "model.safetensors")
        self._layers: int = config["num_hidden_layers"]
        self._heads: int = config["num_attention_heads"]
        self._epsilon: float = config["layer_norm_eps"]
        roberta = config["model_type"] == "xlm-roberta"
        self._first_position = config["pad_token_id"] + 1 if roberta else 0
        self._pooler = "classifier.dense" if roberta else "pooler.dense"
        self._classifier = "classifier.out_proj" if roberta else "classifier"

    def score(self, question: str, texts: Sequence[str]) -> list[float]:
        scores: list[float] = []
        batch: list[Floats] = []
        words = self._table.mapped()
        for count, text in enumerate(texts, 1):
            batch.append(self._embed(words, question, text))
            if count == len(texts) or sum(map(len, batch)) >= _BATCH_TOKENS:
                scores += self._forward(batch).tolist()
                batch = []
        return scores

    def tokens(self, text: str) -> list[tuple[int, str]]:
        """Each with its number, and without those that frame an input."""
        numbers = self._tokenizer.encode(text, padding=None, truncation=Truncation(_MAX_TOKENS)).ids
        return [(number, self.token(number)) for number in list(numbers)[1:-1]]

    def token(self, number: int) -> str:
        return self._tokenizer.id_to_token(number) or ""

    def embeddings(self, numbers: NDArray[np.intp]) -> Floats:
        return self._table.mapped()[numbers]

    def _embed(self, words: Floats, question: str, text: str) -> Floats:
        encoding = self._tokenizer.encode(
            (question, text),
            encode_special_tokens=True,
            padding=None,
            truncation=Truncation(_MAX_TOKENS),
        )
        positions = self._weights["embeddings.position_embeddings.weight"][self._first_position :]
        x: Floats = words[encoding.ids]
        x += positions[: len(x)]
        x += self._weights["embeddings.token_type_embeddings.weight"][encoding.type_ids]
        return x

    def _forward(self, batch: list[Floats]) -> Floats:
        """Sequences are laid end to end, not padded: only attention tells them apart."""
        ends = np.cumsum([len(sequence) for sequence in batch])
        starts = np.concatenate([[0], ends[:-1]])
        spans = [slice(start, end) for start, end in zip(starts, ends, strict=True)]
        x = self._norm(np.concatenate(batch), "embeddings.LayerNorm")
        for number in range(self._layers):
            layer = f"encoder.layer.{number}"
            keys = self._by_head(self._linear(x, f"{layer}.attention.self.key"))
            values = self._by_head(self._linear(x, f"{layer}.attention.self.value"))
            asking = spans
            if number == self._layers - 1:
                # The score reads only each sequence's first token.
                x, asking = x[starts], [slice(n, n + 1) for n in range(len(batch))]
            queries = self._by_head(self._linear(x, f"{layer}.attention.self.query"))
            queries *= queries.shape[-1] ** -0.5
            mixed = np.empty_like(x)
            for rows, span in zip(asking, spans, strict=True):
                weights = keys[:, span] @ queries[:, rows].transpose(0, 2, 1)
                weights -= weights.max(1, keepdims=True)
                np.exp(weights, out=weights)
                attended = weights.transpose(0, 2, 1) @ values[:, span]
                self._by_head(mixed)[:, rows] = attended / weights.sum(1)[..., None]
            x += self._linear(mixed, f"{layer}.attention.output.dense")
            x = self._norm(x, f"{layer}.attention.output.LayerNorm")
            hidden = _gelu(self._linear(x, f"{layer}.intermediate.dense"))
            x += self._linear(hidden, f"{layer}.output.dense")
            x = self._norm(x, f"{layer}.output.LayerNorm")
        return self._linear(np.tanh(self._linear(x, self._pooler)), self._classifier)[:, 0]

    def _by_head(self, x: Floats) -> Floats:
        return x.reshape(len(x), self._heads, -1).transpose(1, 0, 2)

    def _linear(self, x: Floats, name: str) -> Floats:
        y: Floats = x @ self._weights[f"{name}.weight"].T
        y += self._weights[f"{name}.bias"]
        return y

    def _norm(self, x: Floats, name: str) -> Floats:
        x -= x.mean(1, keepdims=True)
        x /= np.sqrt(np.einsum("ij,ij->i", x, x) / x.shape[1] + self._epsilon)[:, None]
        x *= self._weights[f"{name}.weight"]
        x += self._weights[f"{name}.bias"]
        return x
