import errno
import os
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from mcpsurfr.rank import models, weights
from mcpsurfr.rank.weights import Copy

HEADS = 2


@pytest.fixture
def source(model_folders):
    return model_folders[models.TINYBERT] / "model.safetensors"


@pytest.fixture
def copy(tmp_path):
    return Copy(tmp_path / "模型" / "aligned.weights", "a digest")


def are_right(tensors, source):
    expected = weights.load(source, HEADS, None)
    return tensors.keys() == expected.keys() and all(
        np.array_equal(tensors[name], expected[name]) for name in expected
    )


def test_the_copy_is_aligned_mapped_and_made_once(source, copy, tmp_path):
    first = weights.load(source, HEADS, copy)
    again = weights.load(tmp_path / "not read", HEADS, copy)
    for tensors in (first, again):
        assert are_right(tensors, source)
        assert all(each.flags.aligned and not each.flags.writeable for each in tensors.values())


@pytest.mark.parametrize("kept", [0, 1_000])
def test_a_damaged_copy_is_made_again(source, copy, kept):
    weights.load(source, HEADS, copy)
    os.truncate(copy.path, kept)
    assert are_right(weights.load(source, HEADS, copy), source)


def test_a_copy_of_another_file_is_not_used(source, copy, model_folders):
    other = model_folders[models.MINILM] / "model.safetensors"
    weights.load(other, 12, Copy(copy.path, "another digest"))
    assert are_right(weights.load(source, HEADS, copy), source)


def test_a_folder_that_cannot_be_made_leaves_them_in_memory(source, copy):
    copy.path.parent.touch()
    assert are_right(weights.load(source, HEADS, copy), source)


def test_a_full_disk_leaves_them_in_memory_and_no_file(source, copy, monkeypatch):
    def refuse(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", refuse)
    assert are_right(weights.load(source, HEADS, copy), source)
    assert not list(copy.path.parent.iterdir())


def test_several_may_make_the_copy_at_once(source, copy):
    with ThreadPoolExecutor() as threads:
        loaded = list(threads.map(lambda _: weights.load(source, HEADS, copy), range(4)))
    assert all(are_right(tensors, source) for tensors in loaded)


def test_what_a_killed_writer_left_is_cleared_and_a_live_one_is_not(source, copy):
    copy.path.parent.mkdir()
    dead, live = (copy.path.with_name(f"{name}.incomplete") for name in ("dead", "live"))
    dead.touch()
    live.touch()
    os.utime(dead, (time.time() - 86_400,) * 2)
    weights.load(source, HEADS, copy)
    assert live.exists() and not dead.exists()
