"""A BERT or XLM-R cross-encoder's forward pass, on numpy."""

import json
import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from mcpsurfr.rank import vocabularies, weights
from mcpsurfr.rank.vocabularies import Input
from mcpsurfr.rank.weights import Floats

# Tokens multiplied at once: enough to keep BLAS busy, few enough to stay in the cache.
_BATCH_TOKENS = 640
# Numbers that go through GELU at once: fewer stay in a nearer cache, and take more calls.
_GELU_BLOCK = 65_536


def _twice_gelu(x: Floats, bias: Floats) -> None:
    """Of `x + bias`, in place. The tanh form, as numpy has no erf: it moves a score by 0.01."""
    rows = _GELU_BLOCK // x.shape[1]
    for start in range(0, len(x), rows):
        block = x[start : start + rows]
        block += bias
        y = block * block
        y *= 0.044715 * math.sqrt(2 / math.pi)
        y += math.sqrt(2 / math.pi)
        y *= block
        np.tanh(y, out=y)
        y += 1
        block *= y


class CrossEncoder:
    """Scores how well texts answer a question. Safe to share between threads."""

    def __init__(self, folder: Path, copy: weights.Copy | None = None) -> None:
        config = json.loads((folder / "config.json").read_text(encoding="utf-8"))
        roberta = config["model_type"] == "xlm-roberta"
        self._layers: int = config["num_hidden_layers"]
        self._heads: int = config["num_attention_heads"]
        self._epsilon: float = config["layer_norm_eps"]
        self._first_position = config["pad_token_id"] + 1 if roberta else 0
        self._pooler = "classifier.dense" if roberta else "pooler.dense"
        self._classifier = "classifier.out_proj" if roberta else "classifier"
        self._vocabulary = vocabularies.load(folder, roberta=roberta)
        self._table = weights.WordTable(folder / "model.safetensors")
        self._weights = weights.load(folder / "model.safetensors", self._heads, copy)

    def score(self, question: str, texts: Sequence[str]) -> list[float]:
        scores: list[float] = []
        batch: list[Floats] = []
        words = self._table.mapped()
        for count, text in enumerate(texts, 1):
            batch.append(self._embed(words, self._vocabulary.pair(question, text)))
            if count == len(texts) or sum(map(len, batch)) >= _BATCH_TOKENS:
                scores += self._forward(batch).tolist()
                batch = []
        return scores

    def tokens(self, text: str) -> list[tuple[int, str]]:
        """Each with its number, and without those that frame an input."""
        return [(number, self.token(number)) for number in self._vocabulary.numbers(text)]

    def token(self, number: int) -> str:
        return self._vocabulary.token(number)

    def embeddings(self, numbers: NDArray[np.intp]) -> Floats:
        return self._table.mapped()[numbers]

    def _embed(self, words: Floats, tokens: Input) -> Floats:
        positions = self._weights["embeddings.position_embeddings.weight"][self._first_position :]
        x: Floats = words[tokens.numbers]
        x += positions[: len(x)]
        x += self._weights["embeddings.token_type_embeddings.weight"][tokens.segments]
        return x

    def _forward(self, batch: list[Floats]) -> Floats:
        """Sequences are laid end to end, not padded: only attention tells them apart."""
        ends = np.cumsum([len(sequence) for sequence in batch])
        starts = np.concatenate([[0], ends[:-1]])
        spans = [slice(start, end) for start, end in zip(starts, ends, strict=True)]
        x = self._norm(np.concatenate(batch), "embeddings.LayerNorm")
        *layers, last = (f"encoder.layer.{number}" for number in range(self._layers))
        for layer in layers:
            x = self._feed_forward(x, self._attend(x, spans, layer), layer)
        # The score reads only each sequence's first token.
        x = self._feed_forward(x[starts], self._attend_from_first(x, spans, last), last)
        return self._linear(np.tanh(self._linear(x, self._pooler)), self._classifier)[:, 0]

    def _attend(self, x: Floats, spans: list[slice], layer: str) -> Floats:
        # A column for each token, which makes each head's rows one block.
        projected = self._weights[f"{layer}.attention.weight"] @ x.T
        projected[: x.shape[1]] += self._weights[f"{layer}.attention.self.query.bias"][:, None]
        queries, keys, values = projected.reshape(3, self._heads, -1, len(x))
        mixed = np.empty_like(values)
        totals = np.empty((self._heads, 1, len(x)), np.float32)
        for span in spans:
            shares = keys[..., span].mT @ queries[..., span]
            shares -= shares.max(1, keepdims=True)
            np.exp(shares, out=shares)
            totals[:, 0, span] = np.ones(shares.shape[1], np.float32) @ shares
            np.matmul(values[..., span], shares, out=mixed[..., span])
        mixed /= totals
        attended: Floats = mixed.reshape(-1, len(x)).T
        return attended

    def _attend_from_first(self, x: Floats, spans: list[slice], layer: str) -> Floats:
        """With one query, it is cheaper to project that than every token's key and value."""
        width = x.shape[1]
        to_query, to_key, to_value = self._weights[f"{layer}.attention.weight"].reshape(
            3, self._heads, -1, width
        )
        bias = self._weights[f"{layer}.attention.self.query.bias"].reshape(self._heads, 1, -1)
        queries = x[[span.start for span in spans]] @ to_query.mT + bias
        sought = queries @ to_key  # By head and sequence.
        mixed = np.empty_like(sought)
        for number, span in enumerate(spans):
            shares = sought[:, number] @ x[span].T
            shares = np.exp(shares - shares.max(1, keepdims=True))
            mixed[:, number] = shares @ x[span] / shares.sum(1, keepdims=True)
        attended: Floats = (mixed @ to_value.mT).transpose(1, 0, 2).reshape(len(spans), width)
        return attended

    def _feed_forward(self, x: Floats, attended: Floats, layer: str) -> Floats:
        x += self._linear(attended, f"{layer}.attention.output.dense")
        x = self._norm(x, f"{layer}.attention.output.LayerNorm")
        hidden = x @ self._weights[f"{layer}.intermediate.dense.weight"].T
        _twice_gelu(hidden, self._weights[f"{layer}.intermediate.dense.bias"])
        x += self._linear(hidden, f"{layer}.output.dense")
        return self._norm(x, f"{layer}.output.LayerNorm")

    def _linear(self, x: Floats, name: str) -> Floats:
        y: Floats = x @ self._weights[f"{name}.weight"].T
        y += self._weights[f"{name}.bias"]
        return y

    def _norm(self, x: Floats, name: str) -> Floats:
        width = x.shape[1]
        x -= (x @ np.full(width, 1 / width, np.float32))[:, None]
        x *= (1 / np.sqrt(np.vecdot(x, x) / width + self._epsilon))[:, None]
        x *= self._weights[f"{name}.weight"]
        x += self._weights[f"{name}.bias"]
        return x
