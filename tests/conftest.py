import os
import socket
from contextlib import asynccontextmanager
from dataclasses import replace

import pytest
from hypothesis import settings as hypothesis_settings
from mcp import Client

from mcpsurfr.jobs import services
from mcpsurfr.rank import models
from mcpsurfr.read import collector
from mcpsurfr.server.app import App
from mcpsurfr.settings import Settings
from mcpsurfr.sources import ledger, plan
from standin.hub import HOST, STORE, Hub
from standin.proxy import Proxy
from standin.web import Web

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis_settings.load_profile("seeded")

CACHE_VARIABLES = ("HF_HOME", "HF_HUB_CACHE")
# A process that a test starts runs this first, and so asks no resolver about the stand-in's names.
NO_DNS = """
import socket

def look_up(host, *args, system=socket.getaddrinfo, **options):
    if isinstance(host, str) and "." in host and host[-1].isalpha():
        raise socket.gaierror
    return system(host, *args, **options)

socket.getaddrinfo = look_up
"""


class Dns(dict):
    """Stands in for the system's resolver: by name, its addresses or a function that gives them."""

    def __init__(self):
        self.asked = []
        self._system = socket.getaddrinfo

    def __call__(self, host, *args, **options):
        if host == "127.0.0.1" and host not in self:
            return self._system(host, *args, **options)
        self.asked.append(host)
        addresses = self.get(host, [])
        addresses = addresses() if callable(addresses) else addresses
        if not addresses:
            raise socket.gaierror
        return [(0, 0, 0, "", (address, 0)) for address in addresses]


@pytest.fixture(autouse=True)
def dns(monkeypatch):
    dns = Dns()
    monkeypatch.setattr(socket, "getaddrinfo", dns)
    return dns


@pytest.fixture(scope="session")
def anyio_backend():
    return "asyncio"


@pytest.fixture(autouse=True)
def clean_environment(monkeypatch):
    for name in list(os.environ):
        if name.startswith("MCPSURFR_") or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)


@pytest.fixture(autouse=True)
def state_file(monkeypatch, tmp_path_factory):
    """Each test has its own allowances and rests, which the processes that it starts share."""
    path = tmp_path_factory.mktemp("state") / "mcpsurfr" / "sources.json"
    monkeypatch.setenv("XDG_STATE_HOME", str(path.parent.parent))
    monkeypatch.setenv("WIN_PD_OVERRIDE_LOCAL_APPDATA", str(path.parent.parent))
    return path


@pytest.fixture
def web():
    return Web()


@pytest.fixture
def proxy(web, tmp_path):
    with Proxy(web, tmp_path) as proxy:
        yield proxy


@pytest.fixture
def settings(proxy):
    """Settings that send every request to the stand-in web."""
    return Settings(proxies={"all": proxy.url}, ca_file=str(proxy.ca_file))


@pytest.fixture(scope="session")
def model_folders():
    """The real models, in the usual cache. The first run on a machine downloads them."""
    settings = replace(Settings.from_environment(), model_dir=None, download=True)
    return {m: models.obtain(m, settings) for m in models.ENGLISH + models.MULTILINGUAL}


@pytest.fixture
def environment(proxy, model_folders, tmp_path_factory):
    """For an mcpsurfr process that has the real models and sees only the stand-in web."""
    folder = tmp_path_factory.mktemp("site")
    (folder / "sitecustomize.py").write_text(NO_DNS, encoding="utf-8")
    kept = {k: v for k, v in os.environ.items() if not k.startswith("HF_") or k in CACHE_VARIABLES}
    return kept | proxy.environment() | {"PYTHONPATH": str(folder)}


@pytest.fixture
def hub(web):
    hub = web.hosts[HOST] = web.hosts[STORE] = Hub()
    yield hub
    hub.open.set()


@pytest.fixture
def first_start(environment, hub, model_folders, tmp_path):
    """As `environment`, with the English models on the stand-in hub and none on the machine."""
    for model in models.ENGLISH:
        hub.copy(model.repository, model.revision, model_folders[model], model.digests)
    return environment | {"HF_HOME": str(tmp_path / "hf"), "HF_HUB_CACHE": str(tmp_path / "hf")}


@pytest.fixture(scope="session")
def loaded_models(model_folders):
    return models.Models(Settings(download=False))


@pytest.fixture
def unpaced(monkeypatch):
    """No allowance is ever spent, so that who is asked does not depend on the machine's speed."""
    monkeypatch.setattr(ledger, "_spent", lambda backend, record, *_: record)


@pytest.fixture
def connect(settings, loaded_models, unpaced, monkeypatch):
    """Opens a client on a server in this process. Takes changes to the settings, by name."""
    # A loaded machine must not pass for a slow site, or for a silent engine.
    monkeypatch.setattr(collector, "LEAST_TYPICAL_S", 3.0)
    monkeypatch.setattr(plan, "_LEAST_PATIENCE_S", 4.0)

    @asynccontextmanager
    async def connect(options=None, **changes):
        usual = not changes.keys() & {"models", "model_dir", "download"}
        monkeypatch.setattr(
            services, "Models", (lambda _: loaded_models) if usual else models.Models
        )
        app = App(replace(settings, **changes))
        try:
            async with Client(app.server, **options or {}) as client:
                yield client
        finally:
            await app.close()

    return connect


@pytest.fixture
async def client(connect):
    async with connect() as client:
        yield client


@pytest.fixture
def hasty(connect, monkeypatch):
    """For a test that waits for the server to give up on a page."""
    monkeypatch.setattr(collector, "LEAST_TYPICAL_S", 0.4)
