"""A model's tensors, mapped from disk so that processes share them.

The published files do not align their tensors, and BLAS needs them aligned. So all but the word
embeddings are mapped from a copy of ours, in the form in which `bert.py` multiplies them.
"""

import json
import mmap
import os
import tempfile
import time
import weakref
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO, TypeAlias

import numpy as np
from numpy.typing import NDArray

from mcpsurfr.rank.stamps import Stamp

Floats: TypeAlias = NDArray[np.float32]
Tensors: TypeAlias = dict[str, Floats]

# Raise it when `_rearranged` changes, so that older copies are made again.
_LAYOUT = 1
_ALIGNMENT = 64
# A partial copy untouched for this long has no writer.
_ABANDONED_S = 600
_WORDS = "embeddings.word_embeddings.weight"


@dataclass(frozen=True, slots=True)
class Copy:
    """Where to keep the aligned copy."""

    path: Path
    source_digest: str

    @property
    def stamp(self) -> Stamp:
        return Stamp(self.path.with_suffix(".checked"), f"{self.source_digest} {_LAYOUT}")


class WordTable:
    """The word embeddings: most of a model's file, of which a text needs a few rows."""

    def __init__(self, path: Path) -> None:
        self._file = path.open("rb")
        weakref.finalize(self, self._file.close)
        self._start, self._shape = _places(self._file)[_WORDS]

    def mapped(self) -> Floats:
        """Mapped afresh each time, so that the rows which were read do not stay resident."""
        return np.ndarray(self._shape, "<f4", _map(self._file), self._start)


def load(source: Path, heads: int, copy: Copy | None) -> Tensors:
    """They are held in memory if there is no `copy`, or it cannot be written."""
    if copy and (tensors := _from_copy(copy)):
        return tensors
    with source.open("rb") as file:
        tensors = _rearranged(_tensors(file), heads)
    if not copy:
        return tensors
    with suppress(OSError):
        _write(copy, tensors)
    return _from_copy(copy) or tensors


def _rearranged(published: Tensors, heads: int) -> Tensors:
    """The same function in fewer steps."""
    tensors = {name: np.array(tensor) for name, tensor in published.items() if name != _WORDS}
    suffix = ".attention.self.query.weight"
    for layer in [name.removesuffix(suffix) for name in tensors if name.endswith(suffix)]:
        query, key, value = (
            tensors.pop(f"{layer}.attention.self.{part}.weight")
            for part in ("query", "key", "value")
        )
        scale = (len(query) // heads) ** -0.5
        tensors[f"{layer}.attention.weight"] = np.concatenate([query * scale, key, value])
        tensors[f"{layer}.attention.self.query.bias"] *= scale
        # Softmax cancels the keys' bias. Its shares sum to one, so the values' passes through it.
        del tensors[f"{layer}.attention.self.key.bias"]
        value_bias = tensors.pop(f"{layer}.attention.self.value.bias")
        output = f"{layer}.attention.output.dense"
        tensors[f"{output}.bias"] += tensors[f"{output}.weight"] @ value_bias
        # GELU's last step.
        tensors[f"{layer}.output.dense.weight"] *= 0.5
    return tensors


def _from_copy(copy: Copy) -> Tensors | None:
    with suppress(OSError), copy.path.open("rb") as file:
        if copy.stamp.matches(os.fstat(file.fileno())):
            return _tensors(file)
    return None


def _write(copy: Copy, tensors: Tensors) -> None:
    """Under another name first, since other processes may have the old copy mapped."""
    folder = copy.path.parent
    folder.mkdir(parents=True, exist_ok=True)
    for path in folder.glob("*.incomplete"):
        if path.stat().st_mtime < time.time() - _ABANDONED_S:
            path.unlink()
    descriptor, name = tempfile.mkstemp(".incomplete", dir=folder)
    partial = Path(name)
    try:
        with os.fdopen(descriptor, "wb") as file:
            _write_safetensors(file, tensors)
            file.flush()
            os.fsync(descriptor)
        status = partial.stat()
        partial.replace(copy.path)
        copy.stamp.record(status)
    finally:
        partial.unlink(missing_ok=True)


def _write_safetensors(file: BinaryIO, tensors: Tensors) -> None:
    # The matrices first: their sizes are multiples of the alignment.
    ordered = sorted(tensors.items(), key=lambda item: -item[1].size)
    entries, start = {}, 0
    for name, tensor in ordered:
        offsets = [start, start + tensor.nbytes]
        entries[name] = {"dtype": "F32", "shape": tensor.shape, "data_offsets": offsets}
        start += tensor.nbytes
    header = json.dumps(entries).encode()
    header += b" " * (-(8 + len(header)) % _ALIGNMENT)
    file.write(len(header).to_bytes(8, "little") + header)
    for _, tensor in ordered:
        file.write(tensor.data)


def _tensors(file: BinaryIO) -> Tensors:
    memory = _map(file)
    return {
        name: np.ndarray(shape, "<f4", memory, start)
        for name, (start, shape) in _places(file).items()
    }


def _places(file: BinaryIO) -> dict[str, tuple[int, tuple[int, ...]]]:
    """Each float32 tensor's start and shape, by its name without the architecture's prefix."""
    size = int.from_bytes(file.read(8), "little")
    places = {}
    for name, entry in json.loads(file.read(size)).items():
        if entry.get("dtype") == "F32":
            name = name.removeprefix("bert.").removeprefix("roberta.")
            places[name] = 8 + size + entry["data_offsets"][0], tuple(entry["shape"])
    return places


def _map(file: BinaryIO) -> mmap.mmap:
    return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
