import asyncio
import subprocess
import sys
import threading
from pathlib import Path

import psutil
import pytest

from mcpsurfr.extract import Redirected, extract
from mcpsurfr.faults import Cause, Kind, Unreadable
from mcpsurfr.page import Block, Download, Page
from mcpsurfr.workers import Workers, limits, pool, process, wire
from tests.extract.pages import ENGLISH, JAPANESE, URL, paragraphs, pdf, site
from tests.workers import tasks

pytestmark = pytest.mark.anyio

PDF = Download(URL, "pdf", pdf([[("Sans", 10, 72, 700, "High water at noon.")]]))
HTML = Download(URL, "html", paragraphs(ENGLISH).encode())
# The real worker, on PDFs that never finish. It leaves a mark once it is stuck.
STUCK_ON_PDFS = """
import sys
from mcpsurfr.extract.pdf import reader
from mcpsurfr.workers import child
from tests.workers import tasks
reader.read_pdf = lambda download: tasks.wait(sys.argv[1])
child.main()
"""


@pytest.fixture
async def workers(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[2]))
    workers = Workers()
    yield workers
    await workers.close()


@pytest.fixture
def marks(tmp_path):
    (tmp_path / "marks").mkdir()
    return tmp_path / "marks"


@pytest.fixture
def one_worker(monkeypatch):
    monkeypatch.setattr(pool, "USUAL_WORKERS", 1)
    monkeypatch.setattr(pool, "SLOW_S", 600)


async def until(condition):
    async with asyncio.timeout(60):
        while not condition():
            await asyncio.sleep(0.01)


def alive(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def running(marks):
    return sum(alive(int(mark.name)) for mark in marks.iterdir())


async def stuck(workers, marks):
    call = asyncio.create_task(workers.run(tasks.wait, str(marks)))
    await until(lambda: running(marks))
    return call


def release(marks):
    Path(f"{marks}.go").touch()


async def cause_of(call):
    with pytest.raises(Unreadable) as raised:
        await call
    return raised.value.fault.cause


async def test_a_worker_gives_what_extraction_gives(workers):
    table = "<table><tr><th>a<th>b" + '<tr><td><a href="/x">1</a><td>2' * 600 + "</table>"
    html = site(table + "<dl><dt id=a>A<dd>B</dl>" + paragraphs(JAPANESE)).encode("euc_jp")
    for download in (PDF, Download(URL, "html", html, "euc-jp", truncated=True)):
        assert await workers.parse(download) == extract(download)


async def test_reasons_and_redirects_come_back(workers):
    with pytest.raises(Unreadable, match="bot check") as raised:
        await workers.parse(Download(URL, "html", b'<div id="px-captcha"></div>'))
    assert raised.value.fault.kind is Kind.REFUSAL
    with pytest.raises(Redirected, match=r"example/new$"):
        await workers.parse(Download(URL, "html", b"<meta http-equiv=refresh content=0;/new>"))


async def test_plain_data_keeps_its_types(workers):
    (found,) = await workers.run(tasks.count, ("a", "b", "a"), b"\xff")
    assert (found.words, found.data) == ({"a": 2, "b": 1}, b"\xff")


async def test_a_tables_header_is_sent_and_held_once(workers):
    rows = tuple(Block("row", f"| {n} |", header="| " + "h" * 900 + " |") for n in range(1000))
    page = Page(URL, "Tides", (Block("prose", "a"), *rows, Block("prose", "z")))
    assert len(wire.pack(page)) < 50_000
    back = await workers.run(tasks.same, page)
    assert back == page
    assert back.blocks[1].header is back.blocks[-2].header


async def test_a_crash_costs_one_task(workers, marks):
    other = await stuck(workers, marks)
    assert await cause_of(workers.run(tasks.crash)) is Cause.WORKER_DIED
    release(marks)
    assert await other
    assert await workers.parse(HTML)


async def test_a_worker_that_died_while_idle_costs_nothing(workers):
    psutil.Process(await workers.run(tasks.pid)).kill()
    assert await workers.parse(HTML)


async def test_a_hung_worker_is_ended(workers, marks, monkeypatch):
    call = await stuck(workers, marks)
    with monkeypatch.context() as patch:
        patch.setattr(limits, "MAX_SECONDS", 0)
        assert await cause_of(call) is Cause.WORKER_TIMED_OUT
    await until(lambda: not running(marks))
    assert await workers.parse(HTML)


async def test_a_worker_that_passes_its_memory_cap_is_ended(workers, monkeypatch):
    monkeypatch.setattr(limits, "MAX_BYTES", 150_000_000)
    assert await cause_of(workers.run(tasks.grow, 150, 60)) is Cause.WORKER_OUT_OF_MEMORY
    assert await workers.parse(HTML)


async def test_a_worker_is_kept_until_it_has_grown(workers):
    first = await workers.run(tasks.pid)
    assert await workers.run(tasks.grow, limits.RETIRE_BYTES // 10**6, 0) == first
    assert await workers.run(tasks.pid) != first
    await until(lambda: not alive(first))


async def test_an_error_or_a_wrong_reply_is_a_fault_that_quotes_nothing(workers):
    with pytest.raises(Unreadable, match=r"reading it \(KeyError\)$"):
        await workers.run(tasks.fail)
    assert await cause_of(workers.run(tasks.lie)) is Cause.WORKER_FAILED


@pytest.mark.parametrize("command", [("no-such-program",), (sys.executable, "-c", "")])
async def test_a_worker_that_cannot_start_is_a_fault_that_passes(workers, monkeypatch, command):
    with monkeypatch.context() as patch:
        patch.setattr(process, "COMMAND", command)
        workers.start()
        assert await cause_of(workers.parse(HTML)) is Cause.NO_WORKER
    assert await workers.parse(HTML)


async def test_cancelling_a_quick_task_keeps_its_worker(one_worker, workers, marks):
    (await stuck(workers, marks)).cancel()
    following = asyncio.create_task(workers.run(tasks.pid))
    await asyncio.sleep(0)
    release(marks)
    assert (marks / str(await following)).exists()


async def test_a_run_goes_ahead_of_waiting_pages(one_worker, workers, marks):
    first = await stuck(workers, marks)
    calls = [workers.parse(PDF), workers.parse(HTML), workers.run(tasks.pid)]
    calls, finished = list(map(asyncio.create_task, calls)), []
    for call in calls:
        call.add_done_callback(finished.append)
    await asyncio.sleep(0)
    release(marks)
    await asyncio.gather(first, *calls)
    assert finished == calls[::-1]


async def test_stuck_pdfs_are_bounded_hold_up_no_page_and_end_when_cancelled(
    workers, marks, monkeypatch
):
    with monkeypatch.context() as patch:
        patch.setattr(process, "COMMAND", (sys.executable, "-c", STUCK_ON_PDFS, str(marks)))
        calls = [asyncio.create_task(workers.parse(PDF)) for _ in range(pool.MAX_WORKERS + 2)]
        await until(lambda: running(marks) >= pool.MAX_LARGE_TASKS)
        assert (await workers.parse(HTML)).blocks[0].text == ENGLISH[0]
        assert running(marks) == pool.MAX_LARGE_TASKS
        for call in calls:
            call.cancel()
        await until(lambda: not running(marks))
    assert await workers.parse(HTML)


@pytest.mark.parametrize("turns", range(6))
async def test_closing_leaves_no_process_or_thread_however_soon(workers, turns):
    children, threads = set(psutil.Process().children()), set(threading.enumerate())
    workers.start()
    for _ in range(turns):
        await asyncio.sleep(0)
    await workers.close()
    assert set(psutil.Process().children()) <= children
    await until(lambda: set(threading.enumerate()) <= threads)


async def test_closing_fails_what_is_unfinished(workers, marks):
    call = await stuck(workers, marks)
    await workers.close()
    assert await cause_of(call) is Cause.NO_WORKER
    await until(lambda: not running(marks))


@pytest.mark.parametrize("ending", ["os._exit(0)", "return"])
async def test_a_worker_ends_with_a_server_that_never_closes_it(workers, marks, ending):
    server = f"""
import asyncio, os, sys
from mcpsurfr.workers import Workers
from tests.workers import tasks
async def main():
    call = asyncio.create_task(Workers().run(tasks.wait, {str(marks)!r}))
    while not os.listdir({str(marks)!r}):
        await asyncio.sleep(0.01)
    assert not {{"turbohtml", "numpy", "pypdfium2"}} & sys.modules.keys()
    {ending}
asyncio.run(main())
"""
    subprocess.run([sys.executable, "-c", server], check=True, timeout=60)
    await until(lambda: not running(marks))


async def test_a_worker_is_given_no_secrets(workers, monkeypatch):
    for name in ("HTTPS_PROXY", "HF_TOKEN", "MCPSURFR_TOKEN", "ANYTHING_ELSE"):
        monkeypatch.setenv(name, "secret")
    monkeypatch.setenv("PYTHONMALLOC", "debug")
    environment = await workers.run(tasks.environment)
    assert "secret" not in environment.values()
    assert environment["PYTHONMALLOC"] == "debug"


async def test_a_worker_imports_nothing_from_the_working_directory(workers, monkeypatch, tmp_path):
    (tmp_path / "pypdfium2.py").write_text("raise SystemExit(1)", encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    assert (await workers.parse(PDF)).blocks[0].page == 1


async def test_a_task_that_gets_no_cpu_is_not_slow_as_soon(workers, marks, monkeypatch):
    monkeypatch.setattr(pool, "USUAL_WORKERS", 1)
    monkeypatch.setattr(pool, "SLOW_S", 0.2)
    monkeypatch.setattr(pool, "_WAITING_SHARE", 0)
    first = asyncio.create_task(workers.run(tasks.wait, str(marks)))
    second = asyncio.create_task(workers.run(tasks.pid))
    await until(lambda: running(marks))
    await asyncio.sleep(1)
    release(marks)
    assert await first == await second


async def test_a_worker_does_not_import_the_pool(workers):
    assert not {"asyncio", "ssl"} & set(await workers.run(tasks.modules))
