"""Finds a model's files, verifies them, and has those that are missing downloaded."""

import hashlib
import os
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from huggingface_hub import constants

from mcpsurfr import threads
from mcpsurfr.faults import Cause, ModelError
from mcpsurfr.rank import stamps
from mcpsurfr.rank.downloader import run_apart
from mcpsurfr.rank.scorers import Profile
from mcpsurfr.rank.weights import Copy
from mcpsurfr.settings import Settings

# A partial file untouched for this long has no writer. Sooner could take one from a slow link.
_ABANDONED_S = 1800
_WEIGHTS = "model.safetensors"


@dataclass(frozen=True)
class Model:
    repository: str
    revision: str
    digests: dict[str, str] = field(hash=False)  # SHA-256, by file name.
    profile: Profile

    @property
    def name(self) -> str:
        return self.repository.partition("/")[2]


def is_present(model: Model, settings: Settings) -> bool:
    """Whether it has all its files, whatever is in them."""
    try:
        return all((_folder(model, settings) / name).is_file() for name in model.digests)
    except OSError:
        return False


def aligned_copy(model: Model) -> Copy:
    return Copy(stamps.cache_folder() / model.name / "aligned.weights", model.digests[_WEIGHTS])


def obtain(
    model: Model,
    settings: Settings,
    on_download: Callable[[], None] = lambda: None,
    *,
    trust_stamps: bool = False,
) -> Path:
    """The folder of the model's verified files. No request is made when they are all there.

    With `trust_stamps`, a file that has not changed since it was last verified is not read.
    """
    folder = _folder(model, settings)
    if may_download := settings.download and not constants.HF_HUB_OFFLINE:
        _clear_abandoned(folder if settings.model_dir else _in_hub_cache(model))
    try:
        for name in model.digests:
            exists = (folder / name).is_file()
            if exists and _is_intact(model, folder / name, trust_stamps):
                continue
            if not may_download:
                raise ModelError(Cause.MODEL_DAMAGED) if exists else _missing(folder, name)
            on_download()
            if threads.is_guest():
                run_apart(partial(obtain, model, settings))
                return obtain(model, replace(settings, download=False), trust_stamps=trust_stamps)
            from mcpsurfr.rank import hub

            to = folder if settings.model_dir else None
            path = hub.download(
                model.repository, model.revision, name, settings, to=to, again=exists
            )
            if not _is_intact(model, path, trust_stamps):
                raise ModelError(Cause.MODEL_ARRIVED_DAMAGED)
    except OSError as error:
        raise ModelError(Cause.MODEL_FOLDER, error.strerror or "") from error
    return folder


def _folder(model: Model, settings: Settings) -> Path:
    if settings.model_dir:
        return settings.model_dir / model.name
    return _in_hub_cache(model) / "snapshots" / model.revision


def _in_hub_cache(model: Model) -> Path:
    return Path(constants.HF_HUB_CACHE, f"models--{model.repository.replace('/', '--')}")


def _missing(folder: Path, name: str) -> ModelError:
    if (folder / _WEIGHTS).is_file():
        return ModelError(Cause.MODEL_INCOMPLETE, name)
    return ModelError(Cause.MODEL_MISSING)


def _is_intact(model: Model, path: Path, trust_stamps: bool) -> bool:
    digest = model.digests[path.name]
    stamp = stamps.Stamp(stamps.cache_folder() / model.name / f"{path.name}.checked", digest)
    with path.open("rb") as file:
        status = os.fstat(file.fileno())
        if trust_stamps and stamp.matches(status):
            return True
        is_intact = hashlib.file_digest(file, "sha256").hexdigest() == digest
    if not is_intact:
        stamp.remove()
    elif trust_stamps:
        stamp.record(status)
    return is_intact


def _clear_abandoned(folder: Path) -> None:
    """The hub's library neither resumes nor removes what a process that was ended had fetched."""
    with suppress(OSError):
        for path in folder.rglob("*.incomplete"):
            if path.stat().st_mtime < time.time() - _ABANDONED_S:
                path.unlink()
