"""Text to a model's token numbers. No text can spell a token that frames an input."""

import hashlib
from pathlib import Path
from typing import NamedTuple, Protocol
from weakref import WeakValueDictionary

# Longer inputs keep more of an outsize passage, at a cost that grows faster than the length.
MAX_TOKENS = 256


class Input(NamedTuple):
    numbers: list[int]
    segments: list[int]  # For each token, which of the model's segment embeddings it gets.


class Vocabulary(Protocol):
    def pair(self, question: str, text: str) -> Input:
        """Framed, and cut to `MAX_TOKENS` from the end of whichever is longer."""

    def numbers(self, text: str) -> list[int]:
        """Unframed, and as many as would fit in an input."""

    def token(self, number: int) -> str: ...


class WordPieces:
    """BERT's."""

    def __init__(self, path: Path) -> None:
        from tokenizers import Tokenizer, Truncation  # Not resident until a model is needed.

        self._tokenizer = Tokenizer.from_file(str(path)).compile()
        self._truncation = Truncation(MAX_TOKENS)

    def pair(self, question: str, text: str) -> Input:
        encoding = self._tokenizer.encode(
            (question, text), encode_special_tokens=True, padding=None, truncation=self._truncation
        )
        return Input(encoding.ids, encoding.type_ids)

    def numbers(self, text: str) -> list[int]:
        encoding = self._tokenizer.encode(
            text, encode_special_tokens=True, padding=None, truncation=self._truncation
        )
        return encoding.ids[1:-1]

    def token(self, number: int) -> str:
        return self._tokenizer.id_to_token(number) or ""


class SentencePieces:
    """XLM-R's, which takes a sixth of the memory in `sentencepiece` that it does in `tokenizers`.

    The model numbers its own four tokens first, and every other piece one higher than the file.
    """

    _START, _END, _UNKNOWN = 0, 2, 3
    _OWN_TOKENS = ("<s>", "<pad>", "</s>", "<unk>")

    def __init__(self, path: Path) -> None:
        from sentencepiece import SentencePieceProcessor  # Not resident until it is needed.

        # As bytes, since on Windows it cannot open every path.
        self._pieces = SentencePieceProcessor(model_proto=path.read_bytes(), num_threads=1)

    def pair(self, question: str, text: str) -> Input:
        first, second = self.numbers(question), self.numbers(text)
        room = MAX_TOKENS - 4
        first = first[: max(room // 2, room - len(second))]
        second = second[: room - len(first)]
        numbers = [self._START, *first, self._END, self._END, *second, self._END]
        return Input(numbers, [0] * len(numbers))

    def numbers(self, text: str) -> list[int]:
        pieces = self._pieces.encode(text.encode(errors="replace"))[: MAX_TOKENS - 2]
        return [piece + 1 if piece else self._UNKNOWN for piece in pieces]

    def token(self, number: int) -> str:
        if number < len(self._OWN_TOKENS):
            return self._OWN_TOKENS[number]
        return self._pieces.id_to_piece(number - 1)


# By the digest of the file: the English models have the same one, which takes 6 MB.
_IN_USE: WeakValueDictionary[bytes, Vocabulary] = WeakValueDictionary()


def load(folder: Path, *, roberta: bool) -> Vocabulary:
    path = folder / ("sentencepiece.bpe.model" if roberta else "tokenizer.json")
    digest = hashlib.sha256(path.read_bytes()).digest()
    vocabulary = _IN_USE.get(digest) or (SentencePieces(path) if roberta else WordPieces(path))
    _IN_USE[digest] = vocabulary
    return vocabulary
