"""Why are there no results? Tries each part of a search, and says what to do about each fault."""

import asyncio
import os
import platform
import re
import time
from collections.abc import Sequence
from dataclasses import replace
from importlib.metadata import version

import mcpsurfr
from mcpsurfr import urls
from mcpsurfr.backends import Backend
from mcpsurfr.cli.output import Output
from mcpsurfr.faults import Cause, Fault, Kind, ModelError
from mcpsurfr.jobs.services import Services
from mcpsurfr.rank import models
from mcpsurfr.rank.model_files import obtain
from mcpsurfr.rank.results import is_on_topic
from mcpsurfr.results import Filters, Hit
from mcpsurfr.settings import PREFIX, SettingError, Settings
from mcpsurfr.sources import choice
from mcpsurfr.sources.asker import Answer, Asker
from mcpsurfr.sources.ledger import Standing
from mcpsurfr.sources.plan import DEADLINE_S
from mcpsurfr.sources.query import Query
from mcpsurfr.sources.report import duration
from mcpsurfr.text import one_line

# Something that every source lists.
TRIAL = "Emperor penguin"
# Sites tried until one is read: more tells a site's fault from ours more surely, and takes longer.
_MOST_SITES = 3
_LIBRARIES = ("mcp", "ddgs", "primp", "curl-cffi", "turbohtml", "numpy")
_HOST_AND_PORT = re.compile(r"([\w.-]+|\[[\da-fA-F:.]+\])(:\d{1,5})?/?")

_NO_RESULTS_ADVICE = "The engine may have changed its pages. Upgrade mcpsurfr and ddgs."
_SITE_ADVICE = Cause.NO_TEXT.advice


class _Report:
    """Prints as it goes, since the network's part can take a while."""

    def __init__(self, output: Output) -> None:
        self._output = output
        self._title = ""
        self._rows: list[dict[str, str]] = []
        self._advice: dict[str, list[str]] = {}

    def section(self, title: str) -> None:
        self._title = title
        self._output.say(f"\n{title}")

    def row(self, name: str, text: str, advice: str = "") -> None:
        name = one_line(name)
        self._output.say(f"{'!' if advice else ' '} {name:<28} {one_line(text)}")
        row = {"name": name, "state": one_line(text), "advice": one_line(advice)}
        self._rows.append({"section": self._title, **row})
        if advice:
            self._advice.setdefault(one_line(advice), []).append(name)

    def close(self, works: bool, verdict: str) -> None:
        if self._advice:
            self.section("What to do")
        for advice, names in self._advice.items():
            self._output.say(f"  {', '.join(names)}:\n    {advice}")
        self.section(verdict)
        self._output.data(
            {"works": works, "verdict": verdict, "versions": _versions(), "checks": self._rows}
        )


def _versions() -> dict[str, str]:
    ours = {"mcpsurfr": mcpsurfr.__version__, "Python": platform.python_version()}
    return ours | {name: version(name) for name in _LIBRARIES}


async def examine(*, as_json: bool = False) -> bool:
    """Prints the report, and says whether search works."""
    output = Output(as_json)
    report = _Report(output)
    ours, python, *libraries = (f"{name} {number}" for name, number in _versions().items())
    output.say(f"{ours}, {python}, {platform.system()} {platform.machine()}")
    output.say(", ".join(libraries))

    report.section("Settings")
    try:
        settings = Settings.from_environment()
    except SettingError as error:
        report.row(
            error.name,
            error.problem,
            "Correct or unset it, here and in your client's configuration.",
        )
        # Trying the rest on defaults could send requests around the user's proxy.
        report.close(False, "Search cannot work: mcpsurfr does not start with this setting.")
        return False
    _settings(report, settings)

    report.section("Models")
    by_meaning = _models(report, settings)

    services = Services(settings)
    try:
        works, verdict = await _search(report, services)
    finally:
        await services.close()
    if works and not by_meaning:
        verdict += " It ranks by keywords only."
    report.close(works, verdict)
    return works


async def _search(report: _Report, services: Services) -> tuple[bool, str]:
    report.section(f'Sources, asked for "{TRIAL}"')
    asker = services.sources.asker
    answers = await _sources(report, asker, services.settings)
    in_auto = choice.in_auto(services.settings)
    only_sites = all(backend.site for backend in in_auto)
    web = {backend: answer for backend, answer in answers.items() if only_sites or not backend.site}
    working = [answer for answer in web.values() if _is_useful(answer)]
    if not working:
        standings = asker.ledger.standings(in_auto)
        untried = [b.name for b, s in standings.items() if b not in answers and _may_serve(b, s)]
        offline = answers and all(
            a.fault and a.fault.kind is Kind.NETWORK for a in answers.values()
        )
        if untried and not offline:
            return True, f"Search depends on sources that were not tried: {', '.join(untried)}."
        return False, "Search cannot work: no web engine gave results."

    report.section("A page from the results")
    if not await _page(report, services, min(working, key=lambda answer: answer.seconds).hits):
        return False, "Search cannot work: no page could be read, which leaves only snippets."
    return True, f"Search works: {len(working)} of the {len(web)} web sources asked gave results."


def _settings(report: _Report, settings: Settings) -> None:
    given = [name for name in Settings.variables() if os.environ.get(name, "").strip()]
    for name in given:
        if name in Settings.secrets():
            report.row(name, "set")
        else:
            report.row(name, re.sub(r"[^\s,/]*@", "", os.environ[name]))
    report.row(f"other {PREFIX}*" if given else f"{PREFIX}*", "defaults")
    proxies = {scheme: url for scheme, url in settings.proxies.items() if scheme != "no"}
    for scheme, url in proxies.items():
        _proxy(report, f"{scheme.upper()}_PROXY", url)
    if not proxies:
        report.row("proxy", "none")
    elif proxies.keys() == {"http"}:
        report.row("HTTPS_PROXY", "not set", "The engines use https. Set it, or they go direct.")
    if proxies and (exceptions := settings.proxies.get("no")):
        report.row("NO_PROXY", exceptions)
    report.row("certificate authorities", settings.ca_file or "the default ones")


def _proxy(report: _Report, name: str, url: str) -> None:
    scheme, _, rest = url.partition("://")
    credentials, _, address = rest.rpartition("@")
    # A password can be anywhere in what is not a URL, as in the vendors' `host:port:user:password`.
    if not _HOST_AND_PORT.fullmatch(address) or re.search(r"[/?#\s]", credentials):
        form = "Write it as http://user:password@host:port, with the password percent-encoded."
        report.row(name, "not a URL (not shown, since it may hold a password)", form)
    else:
        report.row(name, f"{scheme}://***@{address}" if credentials else f"{scheme}://{address}")


def _models(report: _Report, settings: Settings) -> bool:
    """Whether English questions are ranked by meaning."""
    used = {"all": models.ENGLISH + models.MULTILINGUAL, "english": models.ENGLISH, "none": ()}
    ready = set()
    for model in models.ENGLISH + models.MULTILINGUAL:
        if model not in used[settings.models]:
            report.row(model.name, f"off (MCPSURFR_MODELS is {settings.models})")
            continue
        try:
            folder = obtain(model, replace(settings, download=False))
        except ModelError as error:
            cause, english = error.fault.cause, model in models.ENGLISH
            fault, advice = str(error), cause.advice
            # Downloads are off for this check, whatever the user's setting.
            if cause in (Cause.MODEL_MISSING, Cause.MODEL_DAMAGED):
                fault = "model missing" if cause is Cause.MODEL_MISSING else "model damaged"
                advice = "Run `mcpsurfr download`." if english else advice
            if cause is Cause.MODEL_MISSING and settings.download and not english:
                fault, advice = "comes with the first question that is not in English", ""
            report.row(model.name, fault, advice)
        else:
            report.row(model.name, f"verified, in {folder}")
            ready.add(model.name)
    return all(model.name in ready for model in models.ENGLISH)


async def _sources(report: _Report, asker: Asker, settings: Settings) -> dict[Backend, Answer]:
    """Asks those of `auto` that can spare a request, and shows how all of them stand."""
    query, in_auto = Query.of(TRIAL, Filters(), settings), choice.in_auto(settings)
    web = [backend for backend in in_auto if backend.web]
    trials = {b: task for b in web if not b.scarce and (task := asker.ask(b, query))}
    answers = dict(zip(trials, await asyncio.gather(*trials.values()), strict=True))
    for backend, standing in asker.ledger.standings(choice.usable(settings)).items():
        if answer := answers.get(backend):
            state, advice = _outcome(answer)
        elif standing.wait_s:
            state, advice = "not asked", Cause.RATE_LIMITED.advice if standing.resting else ""
        elif backend not in web:
            state, advice = "only by name" if backend.web else "only for news", ""
        else:
            state, advice = "not asked, to spare it", ""
        report.row(backend.name, f"{state}; {_allowance(backend, standing)}", advice)
    if asker.ledger.shared:
        report.row("allowances and rests", f"in {asker.ledger.path}")
    else:
        advice = (
            f"Make {asker.ledger.path.parent} writable, or processes will renew each other's bans."
        )
        report.row("allowances and rests", "cannot be shared with other processes", advice)
    return answers


def _may_serve(backend: Backend, standing: Standing) -> bool:
    return backend.web and not backend.site and standing.wait_s < DEADLINE_S


def _is_useful(answer: Answer) -> bool:
    return bool(answer.hits) and is_on_topic(TRIAL, answer.hits)


def _outcome(answer: Answer) -> tuple[str, str]:
    """What came of a trial, and what to do about it."""
    took = f"{answer.seconds:.1f} s"
    if answer.fault:
        return f"{took}, {answer.fault}", answer.fault.cause.advice
    if not _is_useful(answer):
        return f"{took}, {'off-topic' if answer.hits else 'no'} results", _NO_RESULTS_ADVICE
    return f"{took}, {len(answer.hits)} result{'s' if len(answer.hits) > 1 else ''}", ""


def _allowance(backend: Backend, standing: Standing) -> str:
    if standing.resting:
        return f"rests for {duration(standing.wait_s)}"
    left = f"{standing.left} of {max(each.burst for each in backend.allowances)} requests left"
    return f"{left}, the next in {duration(standing.wait_s)}" if standing.wait_s > 2 else left


async def _page(report: _Report, services: Services, hits: Sequence[Hit]) -> bool:
    sites: dict[str, str] = {}
    for hit in hits:
        sites.setdefault(urls.host(hit.url), hit.url)
    for site, url in list(sites.items())[:_MOST_SITES]:
        started = time.monotonic()
        with services.reader.reading(url) as reading:
            page = await asyncio.shield(reading.outcome)
        took = f"{time.monotonic() - started:.1f} s,"
        if not isinstance(page, Fault):
            size = sum(len(block.text) for block in page.blocks)
            report.row(site, f"{took} read {size:,} characters")
            return True
        is_ours = page.kind is Kind.NETWORK or page.cause is Cause.NOT_PUBLIC
        report.row(site, f"{took} {page}", page.cause.advice if is_ours else _SITE_ADVICE)
    return False
