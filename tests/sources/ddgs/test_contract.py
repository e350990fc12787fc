"""What we rely on inside ddgs, which promises none of it. A failure here names what has moved."""

import inspect

import primp
import pytest
from ddgs.base import BaseSearchEngine
from ddgs.engines import ENGINES as REGISTERED
from ddgs.engines.startpage import Startpage

from mcpsurfr.backends import NAMES, TABLE
from mcpsurfr.sources.ddgs.adapter import DRIVERS

SCRAPED = {backend.name: backend for backend in TABLE if backend.source.startswith("ddgs.")}
each_engine = pytest.mark.parametrize("backend", SCRAPED.values(), ids=SCRAPED)


def original(backend):
    return DRIVERS[backend.name].__bases__[-1]


def test_each_scraped_backend_has_a_driver():
    assert SCRAPED.keys() == DRIVERS.keys()


@each_engine
def test_an_engine_searches_through_the_hooks_that_we_override(backend):
    assert original(backend).__init__ is BaseSearchEngine.__init__
    assert original(backend).search is BaseSearchEngine.search
    assert original(backend).request is BaseSearchEngine.request
    assert original(backend).name == backend.chosen_as
    parameters = inspect.signature(original(backend).build_payload).parameters
    assert {"query", "region", "safesearch", "timelimit"} <= set(parameters)
    assert isinstance(original(backend)().http_client.client, primp.Client)


@each_engine
def test_results_have_the_fields_that_we_read(backend):
    if fields := set(getattr(original(backend), "elements_xpath", ())):
        assert {"title", "body", *(("url", "date") if backend.news else ["href"])} <= fields
    else:
        assert "extract_results" in vars(DRIVERS[backend.name])


@each_engine
def test_engines_share_an_index_as_ddgs_says(backend):
    assert backend.index == original(backend).provider


def test_startpage_takes_its_token_from_one_method(monkeypatch):
    monkeypatch.setattr(Startpage, "get_sc", lambda _: "token")
    assert Startpage().build_payload("q", "us-en", "off", None)["sc"] == "token"


def test_every_text_engine_that_ddgs_enables_is_a_backend():
    assert set(REGISTERED["text"]) <= set(NAMES)
