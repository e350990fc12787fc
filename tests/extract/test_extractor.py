import asyncio
import subprocess
import sys

import psutil
import pytest

from mcpsurfr.extract import Extractor, Redirected, extract, extractor
from mcpsurfr.faults import Kind, Unreadable
from mcpsurfr.page import Download
from tests.extract.pages import ENGLISH, JAPANESE, URL, paragraphs, pdf, site

pytestmark = pytest.mark.anyio

PDF = Download(URL, "pdf", pdf([[("Sans", 10, 72, 700, "High water at noon.")]]))
# The real worker, on a file that never finishes. It leaves a mark once it is stuck.
STUCK = """
import os, pathlib, sys, time
from mcpsurfr.extract import wire, worker
def stick(download):
    pathlib.Path(sys.argv[1], str(os.getpid())).touch()
    time.sleep(600)
wire.extract = stick
worker.MAX_SECONDS = float(sys.argv[2])
worker.main()
"""


def stuck_command(folder, seconds=120):
    return sys.executable, "-c", STUCK, str(folder), str(seconds)


async def until(condition):
    async with asyncio.timeout(60):
        while not condition():
            await asyncio.sleep(0.01)


def running(folder):
    def alive(pid):
        try:
            return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    return sum(alive(int(mark.name)) for mark in folder.iterdir())


async def test_a_worker_gives_what_a_thread_gives(monkeypatch):
    monkeypatch.setattr(extractor, "HEAVY_BYTES", 0)
    table = "<table><tr><th>a<th>b" + '<tr><td><a href="/x">1</a><td>2' * 600 + "</table>"
    html = site(table + paragraphs(JAPANESE)).encode("euc_jp")
    for download in (PDF, Download(URL, "html", html, "euc-jp", truncated=True)):
        assert await Extractor().read(download) == extract(download)


async def test_reasons_and_redirects_come_back_from_a_worker(monkeypatch):
    monkeypatch.setattr(extractor, "HEAVY_BYTES", 0)
    with pytest.raises(Unreadable, match="bot check") as raised:
        await Extractor().read(Download(URL, "html", b'<div id="px-captcha"></div>'))
    assert raised.value.fault.kind is Kind.REFUSAL
    with pytest.raises(Redirected, match=r"example/new$"):
        await Extractor().read(Download(URL, "html", b"<meta http-equiv=refresh content=0;/new>"))


async def test_a_crash_is_an_unreadable_page(monkeypatch):
    monkeypatch.setattr(extractor, "_COMMAND", (sys.executable, "-c", "import os; os._exit(9)"))
    with pytest.raises(Unreadable, match="broken PDF"):
        await Extractor().read(Download(URL, "pdf", bytes(5_000_000)))


async def test_a_worker_gives_up_by_itself(monkeypatch, tmp_path):
    monkeypatch.setattr(extractor, "_COMMAND", stuck_command(tmp_path, seconds=0.05))
    with pytest.raises(Unreadable, match="took too long"):
        await Extractor().read(PDF)


async def test_stuck_workers_are_bounded_hold_up_no_page_and_end_when_cancelled(
    monkeypatch, tmp_path
):
    monkeypatch.setattr(extractor, "_COMMAND", stuck_command(tmp_path))
    reader = Extractor()
    calls = [asyncio.create_task(reader.read(PDF)) for _ in range(extractor.MAX_WORKERS + 2)]
    await until(lambda: running(tmp_path) >= extractor.MAX_WORKERS)
    page = await reader.read(Download(URL, "html", paragraphs(ENGLISH).encode()))
    assert page.blocks[0].text == ENGLISH[0]
    assert running(tmp_path) == extractor.MAX_WORKERS
    for call in calls:
        call.cancel()
    await asyncio.wait(calls)
    await until(lambda: not running(tmp_path))
    monkeypatch.undo()
    assert (await reader.read(PDF)).blocks[0].text == "High water at noon."


async def test_a_worker_ends_with_a_server_that_exits_abruptly(tmp_path):
    server = f"""
import asyncio, os
from mcpsurfr.extract import extractor
from mcpsurfr.page import Download
extractor._COMMAND = {stuck_command(tmp_path)!r}
async def main():
    call = asyncio.create_task(extractor.Extractor().read(Download("", "pdf", b"")))
    while not os.listdir({str(tmp_path)!r}):
        await asyncio.sleep(0.01)
    os._exit(0)
asyncio.run(main())
"""
    subprocess.run([sys.executable, "-c", server], check=True, timeout=60)
    await until(lambda: not running(tmp_path))


async def test_a_worker_imports_nothing_from_the_working_directory(monkeypatch, tmp_path):
    (tmp_path / "pypdfium2.py").write_text("raise SystemExit(1)", encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    assert (await Extractor().read(PDF)).blocks[0].page == 1
