"""The ranking models, and loading them in the background."""

import asyncio
import time
from concurrent.futures import Future
from pathlib import Path

from mcpsurfr import threads
from mcpsurfr.faults import Cause, ModelError
from mcpsurfr.rank.bert import CrossEncoder
from mcpsurfr.rank.bridge import Translator
from mcpsurfr.rank.language import Languages
from mcpsurfr.rank.model_files import Model, aligned_copy, is_present, obtain
from mcpsurfr.rank.scorers import ModelScorer, Profile, Stage
from mcpsurfr.settings import Settings

# After a failure: sooner brings the models back faster, later spares a hub that is out of reach.
_RETRY_S = 120
# Unused for this long, one language's models are let go although calls in another go on.
_UNUSED_S = 1800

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
    Profile(
        slope=0.14,
        intercept=-2.0,
        places=12,
        candidates=110,
        margin=2.0,
        batch=12,
        weight=2.1,
        words_weight=0.35,
    ),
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
        places=4,
        candidates=16,
        margin=1.5,
        batch=2,
        weight=2.2,
        words_weight=0.15,
        weak_below=0.085,
    ),
)
MMINILM = Model(
    "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1",
    "1427fd652930e4ba29e8149678df786c240d8825",
    {
        "config.json": "cc2cfe51aa3fd759d21d21acf5dfd6994aa67a3c9210636d22e143699d336c77",
        "sentencepiece.bpe.model": (
            "cfc8146abe2a0488e9e2a0c56de7952f7c11ab059eca145a0a727afce0db2865"
        ),
        "model.safetensors": "5daeca2481a76b5976a2bdc32f0a78532b6716da4f8cd3ff59460ef8d2f359b4",
    },
    # About 45 ms.
    Profile(
        slope=0.38,
        intercept=-2.4,
        places=15,  # All of its candidates, with their snippets.
        candidates=13,
        margin=0,
        batch=2,
        weight=1.1,
        words_weight=0.42,
        weak_below=0.025,
        unsure_below=0.3,
    ),
)
# In the order of their stages.
ENGLISH, MULTILINGUAL = (TINYBERT, MINILM), (MMINILM,)


def _stage(model: Model, folder: Path) -> Stage:
    encoder = CrossEncoder(folder, aligned_copy(model))
    translator = Translator(encoder) if model in MULTILINGUAL else None
    return Stage(ModelScorer(encoder, model.profile), model.profile, translator)


class _Loading:
    def __init__(self, models: tuple[Model, ...], settings: Settings) -> None:
        self.started = self.used = time.monotonic()
        self.downloads = False
        self.stages: Future[tuple[Stage, ...]] = Future()
        # Done once the rest of the wait would be for the network.
        self.local: Future[None] = Future()
        for future in (self.stages, self.local):
            future.set_running_or_notify_cancel()
        threads.start("models", self._load, models, settings)

    def _load(self, models: tuple[Model, ...], settings: Settings) -> None:
        try:
            folders = [
                obtain(model, settings, self._download, trust_stamps=True) for model in models
            ]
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

    def start(self, *, english: bool) -> _Loading | None:
        if self._settings.models == "none" or (self._settings.models == "english" and not english):
            return None
        other = self._loading.get(not english)
        if other and other.stages.done() and time.monotonic() > other.used + _UNUSED_S:
            del self._loading[not english]
        loading = self._loading.get(english)
        failed = loading and loading.stages.done() and loading.stages.exception()
        if not loading or (failed and time.monotonic() > loading.started + _RETRY_S):
            loading = _Loading(ENGLISH if english else MULTILINGUAL, self._settings)
            self._loading[english] = loading
        loading.used = time.monotonic()
        return loading

    def download_missing(self) -> None:
        """The English models, in the background. If they are there, they are not loaded yet."""
        if not all(is_present(model, self._settings) for model in ENGLISH):
            self.start(english=True)

    def prepare(self, question: str) -> None:
        """Loads the models that it will probably need. Only its results can justify a download."""
        english = Languages.of(question).english
        if english or all(is_present(model, self._settings) for model in MULTILINGUAL):
            self.start(english=english)

    def release(self) -> None:
        """Lets go of what is loaded. A download goes on."""
        self._loading = {key: each for key, each in self._loading.items() if not each.stages.done()}

    async def close(self) -> None:
        """Waits for loading from the disk to end, but not for a download."""
        for loading in list(self._loading.values()):
            await asyncio.wrap_future(loading.local)
        self.release()

    @property
    def downloading(self) -> bool:
        return any(each.downloads and not each.stages.done() for each in self._loading.values())

    async def downloads(self) -> bool:
        """Waits until every download has ended, and says whether any was new."""
        waits = [each for each in self._loading.values() if each.downloads]
        stages = (asyncio.wrap_future(each.stages) for each in waits)
        await asyncio.gather(*stages, return_exceptions=True)
        for each in waits:
            each.downloads = False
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
