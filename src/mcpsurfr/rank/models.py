"""The ranking models: where their files come from, and loading them in the background."""

import asyncio
import errno
import hashlib
import os
import ssl
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

# Xet has a TLS stack of its own, which on Windows and macOS does not read SSL_CERT_FILE.
os.environ.setdefault("HF_HUB_DISABLE_XET", "1")
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
# For the hub's first answer. Longer suits a worse link; a terminal waits this long for a dead one.
os.environ.setdefault("HF_HUB_ETAG_TIMEOUT", "6")

import httpx2
import huggingface_hub
from huggingface_hub import constants

from mcpsurfr.faults import Cause, ModelError
from mcpsurfr.rank.bert import CrossEncoder
from mcpsurfr.rank.bridge import Translator
from mcpsurfr.rank.language import Languages
from mcpsurfr.rank.scorers import ModelScorer, Profile, Stage
from mcpsurfr.settings import Settings

# After a failure: sooner brings the models back faster, later spares a hub that is out of reach.
_RETRY_S = 120
# Unused for this long, the multilingual model gives up its 450 MB. Loading it again takes 1.5 s.
IDLE_S = 1800
# A partial file untouched for this long has no writer. Sooner could take one from a slow link.
_ABANDONED_S = 1800
_FOLDER_ERRORS = (errno.EACCES, errno.EPERM, errno.EROFS, errno.ENOSPC, errno.EDQUOT)
_ROUTING = threading.Lock()


@dataclass(frozen=True)
class Model:
    repository: str
    revision: str
    digests: dict[str, str] = field(hash=False)  # SHA-256, by file name.
    profile: Profile

    @property
    def name(self) -> str:
        return self.repository.partition("/")[2]


_ENGLISH_TOKENIZER = "d241a60d5e8f04cc1b2b3e9ef7a4921b27bf526d9f6050ab90f9267a1f9e5c66"
TINYBERT = Model(
    "cross-encoder/ms-marco-TinyBERT-L2-v2",
    "81d1926f67cb8eee2c2be17ca9f793c7c3bd20cc",
    {
        "config.json": "2144195e107cd7ea61556478e7add12986ebfbc3085f924fc0b90c2410604879",
        "tokenizer.json": _ENGLISH_TOKENIZER,
        "model.safetensors": "a0e7364ddf91ff7028f1102e1b91ac7a72e3db4061241bd84efe45c72c9af03a",
    },
    # About 1 ms of CPU a passage.
    Profile(slope=0.14, intercept=-2.0, candidates=88, batch=24, weight=2.1, words_weight=0.5),
)
MINILM = Model(
    "cross-encoder/ms-marco-MiniLM-L6-v2",
    "233902d25c440f23af6f7d6e94d2946bac0bee0a",
    {
        "config.json": "380e02c93f431831be65d99a4e7e5f67c133985bf2e77d9d4eba46847190bacc",
        "tokenizer.json": _ENGLISH_TOKENIZER,
        "model.safetensors": "821d1aa69520101d6e0737f78a042ae25b19e5cb9160701909d10434f4aeb0ae",
    },
    # About 20 ms.
    Profile(
        slope=0.25,
        intercept=-2.2,
        candidates=14,
        batch=3,
        weight=2.2,
        words_weight=0.2,
        weak_below=0.085,
    ),
)
MMINILM = Model(
    "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1",
    "1427fd652930e4ba29e8149678df786c240d8825",
    {
        "config.json": "cc2cfe51aa3fd759d21d21acf5dfd6994aa67a3c9210636d22e143699d336c77",
        "tokenizer.json": "62c24cdc13d4c9952d63718d6c9fa4c287974249e16b7ade6d5a85e7bbb75626",
        "model.safetensors": "5daeca2481a76b5976a2bdc32f0a78532b6716da4f8cd3ff59460ef8d2f359b4",
    },
    # About 45 ms.
    Profile(
        slope=0.38,
        intercept=-2.4,
        candidates=13,
        batch=3,
        weight=1.1,
        words_weight=0.42,
        weak_below=0.04,
    ),
)
# In the order of their stages.
ENGLISH, MULTILINGUAL = (TINYBERT, MINILM), (MMINILM,)


def _local(model: Model, name: str, settings: Settings) -> Path | None:
    if settings.model_dir:
        path = settings.model_dir / model.name / name
        return path if path.is_file() else None
    found = huggingface_hub.try_to_load_from_cache(model.repository, name, revision=model.revision)
    return Path(found) if isinstance(found, str) else None


def _intact(path: Path, digest: str) -> bool:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest() == digest


def obtain(
    model: Model, settings: Settings, on_download: Callable[[], None] = lambda: None
) -> Path:
    """The folder of the model's verified files. No request is made when they are all there."""
    if may_download := settings.download and not constants.HF_HUB_OFFLINE:
        _clear_abandoned(model, settings)
    try:
        for name, digest in model.digests.items():
            path = _local(model, name, settings)
            if path and _intact(path, digest):
                continue
            if not may_download:
                raise ModelError(Cause.MODEL_DAMAGED if path else Cause.MODEL_MISSING)
            on_download()
            path = _download(model, name, settings, again=path is not None)
            if not _intact(path, digest):
                raise ModelError(Cause.MODEL_ARRIVED_DAMAGED)
    except OSError as error:
        raise ModelError(Cause.MODEL_FOLDER, error.strerror or "") from error
    assert path
    return path.parent


def _clear_abandoned(model: Model, settings: Settings) -> None:
    """The hub's library neither resumes nor removes what a process that was ended had fetched."""
    cached = Path(constants.HF_HUB_CACHE, f"models--{model.repository.replace('/', '--')}")
    folder = settings.model_dir / model.name if settings.model_dir else cached
    with suppress(OSError):
        for path in folder.rglob("*.incomplete"):
            if path.stat().st_mtime < time.time() - _ABANDONED_S:
                path.unlink()


@lru_cache(maxsize=1)  # Setting it again would close the connection of a download under way.
def _route(proxy: str | None, ca_file: str | None) -> None:
    """Sends the hub's requests the way that engines' and pages' go."""
    verify = ssl.create_default_context(cafile=ca_file) if ca_file else True
    huggingface_hub.set_client_factory(
        lambda: httpx2.Client(proxy=proxy, verify=verify, trust_env=False, follow_redirects=True)
    )


def _download(model: Model, name: str, settings: Settings, *, again: bool) -> Path:
    url = huggingface_hub.hf_hub_url(model.repository, name, revision=model.revision)
    try:
        with _ROUTING:
            _route(settings.proxy_for(url), settings.ca_file)
        # The download itself would go on trying an unreachable hub for minutes.
        huggingface_hub.get_hf_file_metadata(
            url, token=False, timeout=constants.HF_HUB_ETAG_TIMEOUT
        )
        path = huggingface_hub.hf_hub_download(
            model.repository,
            name,
            revision=model.revision,
            local_dir=settings.model_dir / model.name if settings.model_dir else None,
            force_download=again,
            token=False,
        )
    except Exception as error:  # The hub's client lets its transports' own errors through.
        if isinstance(error, OSError) and (error.filename or error.errno in _FOLDER_ERRORS):
            raise
        raise ModelError(Cause.MODEL_DOWNLOAD_FAILED) from error
    return Path(path)


def _stage(model: Model, folder: Path) -> Stage:
    encoder = CrossEncoder(folder)
    translator = Translator(encoder) if model in MULTILINGUAL else None
    return Stage(ModelScorer(encoder, model.profile), model.profile, translator)


class _Loading:
    def __init__(self, models: tuple[Model, ...], settings: Settings) -> None:
        self.started = time.monotonic()
        self.downloads = False
        self.stages: Future[tuple[Stage, ...]] = Future()
        # Done once the rest of the wait would be for the network.
        self.local: Future[None] = Future()
        for future in (self.stages, self.local):
            future.set_running_or_notify_cancel()
        # A daemon, so that a download in progress does not hold up exit.
        threading.Thread(target=self._load, args=(models, settings), daemon=True).start()

    def _load(self, models: tuple[Model, ...], settings: Settings) -> None:
        try:
            folders = [obtain(model, settings, self._download) for model in models]
            self.stages.set_result(tuple(map(_stage, models, folders)))
        except ModelError as error:
            self.stages.set_exception(error)
        except Exception as error:  # Such as too little memory. Keywords still work.
            self.stages.set_exception(ModelError(Cause.MODEL_NOT_LOADED, type(error).__name__))
        self._release()

    def _download(self) -> None:
        self.downloads = True
        self._release()

    def _release(self) -> None:
        if not self.local.done():
            self.local.set_result(None)


class Models:
    """Each set of models is loaded once, by the first that asks for it."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._loading: dict[bool, _Loading] = {}
        self._idle: asyncio.TimerHandle | None = None

    def start(self, *, english: bool) -> _Loading | None:
        if self._settings.models == "none" or (self._settings.models == "english" and not english):
            return None
        if not english:
            self._release_later()
        loading = self._loading.get(english)
        failed = loading and loading.stages.done() and loading.stages.exception()
        if not loading or (failed and time.monotonic() > loading.started + _RETRY_S):
            loading = _Loading(ENGLISH if english else MULTILINGUAL, self._settings)
            self._loading[english] = loading
        return loading

    def prepare(self, question: str) -> None:
        """Loads the models that it will probably need. Only its results can justify a download."""
        english = Languages.of(question).english
        files = [(model, name) for model in MULTILINGUAL for name in model.digests]
        if english or all(_local(model, name, self._settings) for model, name in files):
            self.start(english=english)

    def _release_later(self) -> None:
        """One question in another language should not cost its memory for good."""

        def release() -> None:
            if self._loading[False].stages.done():
                del self._loading[False]
            else:
                self._release_later()

        if self._idle:
            self._idle.cancel()
        self._idle = asyncio.get_running_loop().call_later(IDLE_S, release)

    @property
    def downloading(self) -> bool:
        return any(each.downloads and not each.stages.done() for each in self._loading.values())

    async def downloads(self) -> bool:
        """Waits until every download has ended, and says whether there were any."""
        waits = [each.stages for each in self._loading.values() if each.downloads]
        await asyncio.gather(*map(asyncio.wrap_future, waits), return_exceptions=True)
        return bool(waits)

    async def stages(self, *, english: bool) -> tuple[Stage, ...]:
        """Waits for the disk, but not for a download. Raises `ModelError`."""
        loading = self.start(english=english)
        if not loading:
            raise ModelError(Cause.MODELS_OFF, self._settings.models)
        await asyncio.wrap_future(loading.local)
        if not loading.stages.done():
            raise ModelError(Cause.MODEL_DOWNLOADING)
        if isinstance(error := loading.stages.exception(), ModelError):
            # A new one: the kept one's traceback would hold on to every call that it went through.
            raise ModelError(error.fault.cause, error.fault.detail)
        return loading.stages.result()
