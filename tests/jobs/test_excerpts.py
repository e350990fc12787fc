"""A reply's excerpts can be acted on without seeing the page."""

import json
import re
import shutil
from dataclasses import replace

import pytest

from mcpsurfr.rank import models
from standin.proxy import Reply
from standin.web import framed
from tests.server.scene import (
    article,
    json_of,
    ours,
    paragraphs,
    publish_others,
    quoted,
    search,
    text_of,
    tokens,
    urls_of,
)

pytestmark = pytest.mark.anyio

URL = "https://manual.example/tools"
STEPS = [
    "Announce the maintenance window",
    "Take a snapshot of the data volume",
    "Download the new release",
    "Verify its checksum",
    "Drain the job queue",
    "Stop the old server",
    "Unpack the archive",
    "Copy the licence file",
    "Merge the configuration",
    "Run the preflight check",
    "Migrate the schema",
    "Rebuild the search index",
    "Restore the plugins",
    "Fix the file owners",
    "Start the new server",
    "Watch the log for errors",
    "Reopen the queue",
    "Remove the old directory",
    "Tell the users",
]


def entry(name, words, version):
    return (
        f'<dl><dt id="seqs.{name}">seqs.{name}(items, n)</dt><dd><p>{words}</p>'
        f"<pre>for each in {name}(range(9), 3):\n    print(each)</pre>"
        f"<p>Added in version {version}.</p></dd></dl>"
    )


def procedure(more=""):
    steps = "".join(f"<li><p>{step}.{more.format(n=n)}</p></li>" for n, step in enumerate(STEPS))
    lead = "<p>To upgrade Tidewatch to a new major release, follow these steps:</p>"
    return f'{article("a")}<h2 id="upgrading">Upgrading</h2>{lead}<ol>{steps}</ol>{article("b")}'


def step_numbers(text):
    return [int(number) for number in re.findall(r"(?m)^> (\d+)\. ", text)]


def publish_versions(web, body, versions=("5.0", "2.0")):
    head = '<link rel="canonical" href="https://manual.example/5.0/limits"><title>'
    for version in versions:
        url, title = f"https://manual.example/{version}/limits", f"Limits - Tidewatch {version}"
        web.publish(url, title, "", "The limits and timeouts of Tidewatch.")
        web.pages[url] = Reply(framed(title, body(version)).replace("<title>", head))


async def test_a_version_note_stands_under_its_own_function_and_no_other_comes(client, web):
    entries = [
        entry("accumulated", "Return running totals of the items.", "3.2"),
        entry("batched", "Group the items into tuples of length n. " * 14, "3.12"),
        entry("chained", "Return the items of several sequences in turn.", "3.1"),
    ]
    web.publish(URL, "seqs: sequence tools", "<h2>Functions</h2>" + "".join(entries))
    text = await search(client, "Which version added `seqs.batched`?")
    assert text.splitlines()[1] == f"{URL}#seqs.batched"
    assert re.findall(r"Added in version ([\d.]+\d)", text) == ["3.12"]
    assert "seqs.batched(items, n)" in text.partition("Added in")[0]


async def test_a_procedure_comes_whole_in_order_and_nested(client, web):
    nested = (
        "Stop the old server.</p><ul><li>On Linux, use systemctl.</li></ul><pre>tide stop</pre>"
    )
    web.publish(URL, "Tidewatch guide", procedure().replace("Stop the old server.</p>", nested))
    text = await search(client, "How do I upgrade Tidewatch?")
    assert step_numbers(text) == list(range(1, 20)) and "read_url" not in text
    assert "server.\n>    - On Linux, use systemctl.\n>    ```\n>    tide stop\n" in text


async def test_a_procedure_that_cannot_fit_says_how_much_is_missing_and_where(client, web):
    web.publish(URL, "Tidewatch guide", procedure(" Record {n} in the site's own logbook." * 9))
    text = await search(client, "How do I upgrade Tidewatch?", max_tokens=300)
    shown = step_numbers(text)
    assert shown == sorted(shown) and 0 < len(shown) < 19
    assert f"(only {len(shown)} of 19 steps; read_url #upgrading has all)" in ours(text)
    section = await text_of(client, "read_url", url=f"{URL}#upgrading")
    assert all(step in section for step in STEPS)


async def test_steps_that_are_shortened_to_fit_say_so(client, web):
    web.publish(URL, "Tidewatch guide", procedure(" Record {n} in the site's own logbook." * 9))
    text = await search(client, "What are the steps to upgrade Tidewatch?")
    assert step_numbers(text) == list(range(1, 20))
    assert "(steps shortened; read_url #upgrading has all)" in ours(text)


async def test_a_table_in_two_versions_comes_whole_from_one(client, web):
    def body(version):
        rows = [("Free", 1), ("Team", 20), ("Firm", 50 if version == "2.0" else 90), ("Site", 400)]
        table = "".join(f"<tr><td>{plan}<td>{size} GB" for plan, size in rows)
        lead = "<h2>Storage</h2><p>Each plan has a storage limit:</p>"
        return f"{lead}<table><tr><th>Plan<th>Storage limit{table}</table>"

    publish_versions(web, body)
    text = await search(client, "What is the storage limit of each Tidewatch plan?")
    assert len(re.findall(r"\| \d+ GB \|", text)) == 4 and "[2]" not in text
    assert "another version" in ours(text, "skipped")


@pytest.mark.parametrize("asked", ["2.0", "5.0"])
async def test_the_version_that_is_named_leads_though_it_comes_last(client, web, asked):
    def body(version):
        fact = f"<p>The default timeout is {30 if version == '2.0' else 90} seconds.</p>"
        return f"{article('a')}<h2>Timeouts</h2>{fact}{article('b')}"

    publish_versions(web, body)
    url = f"https://manual.example/{asked}/limits"
    web.pages[url] = replace(web.pages[url], delay=0.5)
    question = f"What is the default timeout in Tidewatch {asked}?"
    text = await search(client, question)
    assert text.splitlines()[1].startswith(url) and "duplicate" not in text
    assert re.findall(r"is (\d+) seconds", text)[0] == ("30" if asked == "2.0" else "90")
    assert urls_of(await json_of(client, "rag_search_ddgs", query=question, top_k=1)) == [url]


@pytest.mark.parametrize("values", [("20 °C", "-20 °C"), (">= 3.12 °C", "< 3.12 °C")])
async def test_sources_that_differ_by_a_sign_are_both_given(client, web, values):
    for n, value in enumerate(values):
        said = (
            f"<p>Store the vaccine vials at {value.replace('<', '&lt;')} until they are used.</p>"
        )
        web.publish(f"https://lab{n}.example/", "Vaccine storage", said + article(f"v{n}"))
    text = await search(client, "At what temperature are the vaccine vials stored?")
    assert all(f"at {value} until" in text for value in values)


@pytest.mark.parametrize("name", ["max_idle_conns", "MaxIdleConns", "--max-idle", "pool.maxidle"])
async def test_a_setting_that_no_page_has_is_named_beside_one_like_it(client, web, name):
    said = "<dl><dt>max_idle_time</dt><dd>The most time that a pool keeps idle. Default: 60.</dl>"
    web.publish(URL, "Pool settings", said, "Settings of the pool, such as max_idle_time.")
    text = await search(client, f"What is the default of {name} in the pool settings?")
    assert f"weak match (not found: {name})" in ours(text, "warnings")
    assert "weak" not in await search(client, "What is the default of max_idle_time?")


async def test_like_headings_are_told_apart_and_code_keeps_its_lead_in(client, web):
    def part(task, line):
        code = f"<p>Put this in the build file.</p><pre>{line}\n{'// and so on' * 30}</pre>"
        return f"<h2>{task}</h2><p>{paragraphs(task, 1)[0]}</p><h3>Gradle</h3>{code}"

    body = part("Adding the library", "implementation 'tide:core'") + part("Testing", "useTide()")
    web.publish(URL, "Tidewatch for Java", body)
    text = await search(client, "How do I add the Tidewatch library with Gradle?", max_tokens=300)
    above = text.partition("implementation 'tide:core'")[0]
    assert "Adding the library" in above and above.endswith("build file.\n> ```\n> ")
    assert "Gradle" in above.rpartition("> ##")[2]


async def test_references_link_lists_and_notices_are_not_passages(client, web):
    fact = "<p>The Harlow lighthouse was built in 1871 on a granite reef.</p>"
    cited = "".join(
        f"<li>Doe ({n}). When the Harlow lighthouse was built." for n in range(1990, 1999)
    )
    links = "".join(f'<li><a href="/{n}">Harlow lighthouse built, part {n}</a>' for n in range(9))
    body = f"{fact}<h2>More</h2><ul>{links}</ul><h2>References</h2><ol>{cited}</ol>"
    web.publish(URL, "Harlow lighthouse", f"{body}<h2>Site</h2><p>© 2020 Harlow lighthouse</p>")
    text = quoted(await search(client, "When was the Harlow lighthouse built?"))
    assert "1871" in text and not any(word in text for word in ("Doe", "part 1", "©"))
    assert "Doe" in await search(client, "Harlow lighthouse references")


async def test_the_engines_first_hit_is_not_dropped_for_a_look_alike(client, web):
    first = "https://tinydb.example/wal.html"
    web.publish(first, "Write-Ahead Logging", article("a"), "WAL provides more concurrency.")
    for n in range(3):
        words = f"WAL concurrency limits: limits on concurrency in BigDB {n}'s WAL."
        web.publish(f"https://bigdb.example/wal{n}", "WAL concurrency limits", article(n), words)
    reply = await json_of(client, "rag_search_ddgs", query="TinyDB WAL concurrency limits", top_k=1)
    assert urls_of(reply) == [first]


async def test_an_answer_inside_minified_json_is_found(client, web):
    data = {f"key{n}": {"id": n, "colour": "grey"} for n in range(700)}
    data["key350"] = {"harbour_depth_metres": 47}
    web.publish(URL, "Port data", f"<pre>{json.dumps(data, separators=(',', ':'))}</pre>")
    text = await search(client, "What is the harbour depth in metres?")
    assert '"harbour_depth_metres":47' in text and tokens(text) <= 800


async def test_a_giant_header_is_not_repeated_by_every_row(client, web):
    rows = "".join(f"<tr><td>buoy {n}<td>{n * 3} m" for n in range(6_000))
    web.publish(URL, "Buoys", f"<table><tr><th>{'name ' * 200_000}<th>Depth{rows}</table>")
    text = await search(client, "How deep is buoy 4321?")
    assert "| buoy 4321 | 12963 m |" in text and tokens(text) <= 800


@pytest.mark.parametrize(
    "question",
    ["古いファイルを自動的に削除するには？", "Wie werden alte Dateien automatisch gelöscht?"],
)
async def test_a_question_finds_its_answer_in_pages_of_another_language(client, web, question):
    fact = "Set prune to have old files deleted automatically."
    publish_others(web)
    body = f"{article('a', 150)}<h2>Upkeep</h2><p>{fact}</p>{article('b', 150)}"
    web.publish(URL, "The station handbook", body, "This is the handbook of the station.")
    assert fact in await search(client, question)


async def test_a_foreign_word_with_english_results_asks_for_no_other_model(
    connect, web, proxy, model_folders, tmp_path
):
    for model in models.ENGLISH:
        shutil.copytree(model_folders[model], tmp_path / model.name)
    fact = "Komorebi (木漏れ日) is the sunlight that filters through the leaves of trees."
    web.publish(URL, "Komorebi", f"<p>{fact}</p>", fact)
    async with connect(model_dir=tmp_path) as client:
        text = await search(client, "meaning of 木漏れ日")
    assert fact in text and not ours(text, "warnings")
    assert not any("huggingface" in request.host for request in proxy.requests)


async def test_a_link_that_read_url_quotes_keeps_its_address(client, web):
    said = 'Tides are listed in <a href="/tables">the tide tables</a>.'
    web.publish(URL, "Guide", f"<p>{'The crew counted the tents. ' * 30}{said}</p>")
    text = await text_of(client, "read_url", url=URL, query="Where are tides listed?")
    assert "[the tide tables](https://manual.example/tables)" in text
