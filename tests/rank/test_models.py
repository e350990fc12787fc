"""Getting the models, from a stand-in hub behind a proxy with its own certificate authority."""

import asyncio
import errno
import hashlib
import os
import time
import weakref
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import huggingface_hub
import pytest

from mcpsurfr.faults import ModelError
from mcpsurfr.rank import models, stamps
from mcpsurfr.rank.model_files import Model, obtain
from standin.hub import HOST, cut_short, garbled
from standin.proxy import Reply
from tests.server.scene import (
    ANSWER,
    HANG,
    JA_ANSWER,
    JA_QUESTION,
    ours,
    publish_answer,
    publish_japanese,
    search,
    served,
    until,
)

FILES = {"config.json": b'{"a": 1}', "model.safetensors": b"weights" * 1000}
DIGESTS = {name: hashlib.sha256(body).hexdigest() for name, body in FILES.items()}
SMALL = Model("tests/small", "a" * 40, DIGESTS, models.TINYBERT.profile)


@pytest.fixture(autouse=True)
def empty_cache(model_folders, hub, tmp_path, monkeypatch):
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", False)
    monkeypatch.setattr(stamps, "cache_folder", lambda: tmp_path / "ours")
    hub.publish(SMALL.repository, SMALL.revision, FILES)


@pytest.fixture(params=["cache", "model_dir"])
def either(request, settings, tmp_path):
    """Settings for each of the two places where models are kept."""
    return settings if request.param == "cache" else replace(settings, model_dir=tmp_path / "模型")


@pytest.fixture
def light(hub, model_folders, monkeypatch):
    """The smallest real model in every role, so that a download takes a moment."""
    twin = replace(models.TINYBERT, repository="tests/multilingual")
    for model in (models.TINYBERT, twin):
        hub.copy(model.repository, model.revision, model_folders[models.TINYBERT], model.digests)
    monkeypatch.setattr(models, "ENGLISH", (models.TINYBERT, models.TINYBERT))
    monkeypatch.setattr(models, "MULTILINGUAL", (twin,))


def contents(folder):
    return {name: (folder / name).read_bytes() for name in FILES}


def hub_requests(proxy):
    return [request for request in proxy.requests if request.host == HOST]


async def warnings(client, *query):
    text = await search(client, *query)
    assert ANSWER in text or JA_ANSWER in text
    return ours(text, "warnings")


async def until_warned(client, condition, *query):
    async with asyncio.timeout(60):
        while not condition(await warnings(client, *query)):
            await asyncio.sleep(0.05)


def test_a_model_is_downloaded_once(either, proxy):
    folder = obtain(SMALL, either)
    assert contents(folder) == FILES and folder.is_relative_to(either.model_dir or folder)
    proxy.requests.clear()
    assert obtain(SMALL, either) == folder and not proxy.requests


def test_the_hub_is_asked_for_the_files_alone_and_given_no_token(settings, proxy, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "hf_made_up")
    obtain(SMALL, settings)
    assert all("/resolve/" in r.url and "authorization" not in r.headers for r in proxy.requests)


def test_a_folder_filled_by_hand_needs_no_download(settings, proxy, tmp_path):
    (tmp_path / SMALL.name).mkdir()
    for name, body in FILES.items():
        (tmp_path / SMALL.name / name).write_bytes(body)
    assert obtain(SMALL, replace(settings, model_dir=tmp_path)) == tmp_path / SMALL.name
    assert not proxy.requests


def test_a_damaged_file_is_replaced_or_with_downloads_off_named(either, hub):
    (obtain(SMALL, either) / "model.safetensors").write_bytes(b"wei")
    with pytest.raises(ModelError, match="damaged"):
        obtain(SMALL, replace(either, download=False))
    assert contents(obtain(SMALL, either)) == FILES
    assert hub.downloads.count("tests/small/config.json") == 1


def test_a_file_that_a_model_lacks_is_named_or_fetched_alone(either, hub):
    (obtain(SMALL, either) / "config.json").resolve().unlink()
    with pytest.raises(ModelError, match=r"lacks config\.json"):
        obtain(SMALL, replace(either, download=False))
    assert contents(obtain(SMALL, either)) == FILES
    assert hub.downloads.count("tests/small/model.safetensors") == 1


def test_a_verified_file_is_read_again_only_once_it_has_changed(either, monkeypatch):
    path = obtain(SMALL, either, trust_stamps=True) / "model.safetensors"
    offline = replace(either, download=False)
    with monkeypatch.context() as patch:
        patch.delattr(hashlib, "file_digest")
        obtain(SMALL, offline, trust_stamps=True)
    path.write_bytes(FILES[path.name][::-1])
    os.utime(path, (time.time() + 60,) * 2)
    with pytest.raises(ModelError, match="damaged"):
        obtain(SMALL, offline, trust_stamps=True)


def test_a_full_check_finds_damage_that_left_no_trace_and_then_so_does_a_start(either):
    path = obtain(SMALL, either, trust_stamps=True) / "model.safetensors"
    status = path.stat()
    path.write_bytes(FILES[path.name][::-1])
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    for trust_stamps in (False, True):
        with pytest.raises(ModelError, match="damaged"):
            obtain(SMALL, replace(either, download=False), trust_stamps=trust_stamps)


def test_files_are_verified_where_no_stamp_can_be_written(either):
    stamps.cache_folder().touch()
    assert contents(obtain(SMALL, either, trust_stamps=True)) == FILES


@pytest.mark.parametrize("mishap", [cut_short, garbled])
def test_a_bad_download_is_never_used_and_the_next_try_mends_it(either, hub, mishap):
    hub.mishap = mishap
    with pytest.raises(ModelError):
        obtain(SMALL, either)
    hub.mishap = lambda reply: reply
    assert contents(obtain(SMALL, either)) == FILES


def test_what_a_killed_download_left_is_cleared_and_a_live_one_is_not(either, monkeypatch):
    targets, download = [], huggingface_hub.file_download.http_get

    def noted(url, file, **options):
        targets.append(file.name)
        download(url, file, **options)

    monkeypatch.setattr(huggingface_hub.file_download, "http_get", noted)
    obtain(SMALL, either)
    dead, live = map(Path, targets)
    dead.touch()
    live.touch()
    os.utime(dead, (time.time() - 86_400,) * 2)
    obtain(SMALL, either)
    assert live.exists() and not dead.exists()


@pytest.mark.parametrize("reply", [Reply("Down", 503), Reply("Sign in"), lambda _: 1 / 0, HANG])
def test_a_hub_out_of_reach_is_given_up_quickly(settings, web, reply, monkeypatch):
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_ETAG_TIMEOUT", 0.5)
    web.hosts[HOST] = reply
    started = time.monotonic()
    with pytest.raises(ModelError, match=HOST):
        obtain(SMALL, settings)
    assert time.monotonic() - started < 10


def test_an_unknown_certificate_authority_is_not_trusted(settings):
    with pytest.raises(ModelError, match=HOST):
        obtain(SMALL, replace(settings, ca_file=None))


def test_the_hubs_own_offline_switch_holds(settings, proxy, monkeypatch):
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", True)
    with pytest.raises(ModelError, match="downloads are off"):
        obtain(SMALL, settings)
    assert not proxy.requests


@pytest.mark.parametrize("code", [errno.ENOSPC, errno.EROFS, errno.EACCES])
def test_a_full_or_read_only_folder_is_named_as_the_cause(either, monkeypatch, code):
    def refuse(*_, **__):
        raise OSError(code, os.strerror(code))

    monkeypatch.setattr(huggingface_hub.file_download, "http_get", refuse)
    with pytest.raises(ModelError, match=f"folder: {os.strerror(code)}"):
        obtain(SMALL, either)


def test_a_folder_that_cannot_be_made_is_named_as_the_cause(settings, tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(ModelError, match="folder"):
        obtain(SMALL, replace(settings, model_dir=tmp_path / "file" / "models"))


def test_two_downloads_at_once_both_succeed_and_fetch_each_file_once(either, hub):
    hub.mishap = lambda reply: replace(reply, delay=0.2)
    with ThreadPoolExecutor() as threads:
        folders = list(threads.map(obtain, [SMALL] * 2, [either] * 2))
    assert list(map(contents, folders)) == [FILES] * 2
    assert len(hub.downloads) == len(FILES)


@pytest.mark.anyio
async def test_the_multilingual_model_waits_for_a_question_that_needs_it(connect, web, hub, light):
    publish_answer(web)
    async with connect(download=True) as client:
        await until_warned(client, lambda said: not said)
        assert not any("multilingual" in name for name in hub.downloads)
        hub.open.clear()
        publish_japanese(web)
        assert "downloading" in await warnings(client, JA_QUESTION)
        hub.open.set()
        await until_warned(client, lambda said: "keywords only" not in said, JA_QUESTION)


@pytest.mark.anyio
async def test_a_failed_download_is_said_and_tried_again_later(
    connect, web, hub, light, monkeypatch
):
    publish_answer(web)
    web.hosts[HOST] = Reply("Down", 503, delay=0.3)
    async with connect(download=True) as client:
        await until_warned(client, lambda said: HOST in said, "Emperor penguin dives")
        web.hosts[HOST] = hub
        assert HOST in await warnings(client) and not hub.downloads
        monkeypatch.setattr(models, "_RETRY_S", 0)
        await until_warned(client, lambda said: not said)


@pytest.mark.anyio
async def test_a_model_that_cannot_be_loaded_leaves_keywords(
    connect, settings, web, light, monkeypatch
):
    def exhaust(*_):
        raise MemoryError

    monkeypatch.setattr(models, "CrossEncoder", exhaust)
    obtain(models.TINYBERT, settings)
    publish_answer(web)
    async with connect(download=True) as client:
        assert "keywords only" in await warnings(client)


@pytest.mark.anyio
@pytest.mark.parametrize("setting", [{"models": "none"}, {"download": False}])
async def test_a_setting_keeps_the_hub_unasked_and_search_says_so(connect, web, proxy, setting):
    publish_answer(web)
    async with connect(**setting) as client:
        assert "keywords only" in await warnings(client)
    assert not hub_requests(proxy)


@pytest.mark.anyio
async def test_english_only_never_fetches_the_multilingual_model(connect, web, hub, light):
    publish_japanese(web)
    async with connect(models="english") as client:
        assert "MCPSURFR_MODELS" in await warnings(client, JA_QUESTION)
        web.results.clear()
        publish_answer(web)
        await until_warned(client, lambda said: not said)
    assert not any("multilingual" in name for name in hub.downloads)


@pytest.mark.anyio
async def test_two_first_starts_at_once_answer_by_keywords_until_the_models_come(
    first_start, web, hub, tmp_path
):
    publish_answer(web)
    hub.open.clear()
    async with served(first_start, tmp_path) as one, served(first_start, tmp_path) as other:
        await until(lambda: hub.downloads)
        for client in (one, other):
            said = await warnings(client)
            assert "keywords only" in said and "downloading" in said
        hub.open.set()
        for client in (one, other):
            await until_warned(client, lambda said: not said)
    assert len(hub.downloads) == len(set(hub.downloads)) == 6
    assert not (tmp_path / "stderr").read_text(encoding="utf-8")


@pytest.mark.anyio
async def test_the_multilingual_model_is_let_go_when_unused_and_comes_back(
    light, settings, monkeypatch
):
    obtain(models.MULTILINGUAL[0], settings)
    obtain(models.TINYBERT, settings)
    monkeypatch.setattr(models, "_UNUSED_S", 0)
    loaded = models.Models(settings)
    first = weakref.ref((await loaded.stages(english=False))[0].scorer.encoder)
    await loaded.stages(english=True)
    await until(lambda: first() is None)
    [stage] = await loaded.stages(english=False)
    assert stage.scorer.encoder.score("sky colour", ["The sky is blue."])[0] > 0
