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
from mcpsurfr.faults import Fault, ModelError
from mcpsurfr.rank import models
from mcpsurfr.read.reader import Reader
from mcpsurfr.results import Filters, Hit
from mcpsurfr.settings import PREFIX, SettingError, Settings
from mcpsurfr.sources import Engines, Probe
from mcpsurfr.sources.catalog import ENGINES
from mcpsurfr.text import one_line

# Something that every engine lists, and that is also an encyclopedia's title.
TRIAL = "Emperor penguin"
# Sites tried until one is read: more tells a site's fault from ours more surely, and takes longer.
_MOST_SITES = 3
_LIBRARIES = ("mcp", "ddgs", "primp", "curl-cffi", "turbohtml", "numpy")
_HOST_AND_PORT = re.compile(r"([\w.-]+|\[[\da-fA-F:.]+\])(:\d{1,5})?/?")

# By the words of an engine's or a page's fault. The first that fits is given.
_NETWORK_ADVICE = {
    "unusable": "Check that SSL_CERT_FILE is a PEM file and that HTTPS_PROXY is a URL.",
    "certificate": "If a proxy inspects TLS, set SSL_CERT_FILE to its certificate authority.",
    "not a public": "If your DNS gives sites private addresses, set MCPSURFR_ALLOW_NETWORKS.",
    "proxy|HTTP 407": "Check the address, user name and password in HTTPS_PROXY.",
    "(name|host) not found": "Check the network and its DNS, and HTTPS_PROXY if you need a proxy.",
    "connect|timed out|TLS": "Check the network and firewall, and HTTPS_PROXY if you need a proxy.",
}
_ENGINE_ADVICE = {
    "blocked": "Wait some minutes, search less often, or use another network or HTTPS_PROXY.",
    "empty": "The engine may have changed its pages. Upgrade mcpsurfr and ddgs.",
    "failed": "Try again later. If it lasts, upgrade mcpsurfr and ddgs.",
}
_SITE_ADVICE = "If other sites fail too, look for a filter or a sign-in page on this network."


class _Report:
    """Prints as it goes, since the network's part can take a while."""

    def __init__(self) -> None:
        self._advice: dict[str, list[str]] = {}

    def section(self, title: str) -> None:
        print(f"\n{title}", flush=True)

    def row(self, name: str, text: str, advice: str = "") -> None:
        name = one_line(name)
        print(f"{'!' if advice else ' '} {name:<28} {one_line(text)}", flush=True)
        if advice:
            self._advice.setdefault(one_line(advice), []).append(name)

    def close(self, verdict: str) -> None:
        if self._advice:
            self.section("What to do")
        for advice, names in self._advice.items():
            print(f"  {', '.join(names)}:\n    {advice}")
        self.section(verdict)


async def examine() -> bool:
    """Prints the report, and says whether search works."""
    report = _Report()
    print(f"mcpsurfr {mcpsurfr.__version__}, Python {platform.python_version()}", end=", ")
    print(platform.system(), platform.machine())
    print(", ".join(f"{name} {version(name)}" for name in _LIBRARIES))

    report.section("Settings")
    try:
        settings = Settings.from_environment()
    except SettingError as error:
        name, _, fault = str(error).partition(": ")
        report.row(name, fault, "Correct or unset it, here and in your client's configuration.")
        # Trying the rest on defaults could send requests around the user's proxy.
        report.close("Search cannot work: mcpsurfr does not start with this setting.")
        return False
    _settings(report, settings)

    report.section("Models")
    by_meaning = _models(report, settings)

    report.section(f'Engines, asked for "{TRIAL}"')
    engines = Engines(settings)
    probes = await engines.probe(TRIAL)
    for probe in probes:
        _engine(report, probe)
    web = [probe for probe in probes if ENGINES[probe.name].kind == "web"]
    working = [probe for probe in web if probe.results]
    hits = await _hits(engines, min(working, key=lambda p: p.seconds).name) if working else []
    if not hits:
        report.close(
            "Search cannot work: the engines refused a second query. Wait, or use another network."
            if working
            else "Search cannot work: no web engine gave results."
        )
        return False

    report.section("A page from the results")
    if not await _page(report, settings, hits):
        report.close("Search cannot work: no page could be read, which leaves only snippets.")
        return False
    ranking = "" if by_meaning else ", ranking by keywords only"
    report.close(f"Search works{ranking}: {len(working)} of {len(web)} web engines gave results.")
    return True


def _settings(report: _Report, settings: Settings) -> None:
    given = [name for name in Settings.variables() if os.environ.get(name, "").strip()]
    for name in given:
        if name == "MCPSURFR_TOKEN":
            report.row(name, "set")
        else:
            report.row(name, re.sub(r"[^\s,/]*@", "", os.environ[name]))
    report.row(f"{'other ' * bool(given)}{PREFIX}*", "defaults")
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
        report.row(name, f"{scheme}://{'***@' * bool(credentials)}{address}")


def _models(report: _Report, settings: Settings) -> bool:
    """Whether English questions are ranked by meaning."""
    used = {"all": models.ENGLISH + models.MULTILINGUAL, "english": models.ENGLISH, "none": ()}
    ready = set()
    for model in models.ENGLISH + models.MULTILINGUAL:
        if model not in used[settings.models]:
            report.row(model.name, f"off (MCPSURFR_MODELS is {settings.models})")
            continue
        try:
            folder = models.obtain(model, replace(settings, download=False))
        except ModelError as error:
            # Downloads are off for this check, whatever the user's setting.
            fault = str(error).removesuffix(", downloads are off")
            english = model in models.ENGLISH
            advice = f"Run `mcpsurfr download{'' if english else ' --all'}`."
            if "folder" in fault:
                advice = "Set MCPSURFR_MODEL_DIR to a folder that you can read and write."
            elif "missing" in fault and settings.download and not english:
                fault, advice = "comes with the first question that is not in English", ""
            report.row(model.name, fault, advice)
        else:
            report.row(model.name, f"verified, in {folder}")
            ready.add(model.name)
    return all(model.name in ready for model in models.ENGLISH)


def _network_advice(fault: str) -> str:
    return next((text for words, text in _NETWORK_ADVICE.items() if re.search(words, fault)), "")


def _engine(report: _Report, probe: Probe) -> None:
    name = f"{probe.name} (reserve)" if probe.disabled else probe.name
    state = f"{probe.outcome} ({probe.detail})" if probe.detail else probe.outcome
    advice = ""
    if probe.results:
        state = f"{probe.results} result{'s' * (probe.results > 1)}"
    elif probe.outcome == "empty" and ENGINES[probe.name].kind == "encyclopedia":
        state = "answered, with no such title"
    else:
        advice = _network_advice(state) or _ENGINE_ADVICE[probe.outcome]
    report.row(name, f"{probe.seconds:.1f} s, {state}", advice)


async def _hits(engines: Engines, backend: str) -> list[Hit]:
    race = engines.start(TRIAL, backend=backend, filters=Filters())
    await race.changed()
    race.close()
    return race.hits


async def _page(report: _Report, settings: Settings, hits: Sequence[Hit]) -> bool:
    sites: dict[str, str] = {}
    for hit in hits:
        sites.setdefault(urls.host(hit.url), hit.url)
    reader = Reader(settings)
    for site, url in list(sites.items())[:_MOST_SITES]:
        started = time.monotonic()
        with reader.reading(url) as reading:
            page = await asyncio.shield(reading.outcome)
        took = f"{time.monotonic() - started:.1f} s,"
        if not isinstance(page, Fault):
            size = sum(len(block.text) for block in page.blocks)
            report.row(site, f"{took} read {size:,} characters")
            return True
        report.row(site, f"{took} {page}", _network_advice(str(page)) or _SITE_ADVICE)
    return False
