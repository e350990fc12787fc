"""What we rely on inside ddgs, which promises none of it. A failure here names what has moved."""

import inspect

import primp
import pytest
from ddgs.base import BaseSearchEngine
from ddgs.engines import ENGINES as REGISTERED
from ddgs.engines.startpage import Startpage

from mcpsurfr.arguments import BACKENDS
from mcpsurfr.sources.catalog import ENGINES, WEB

each_engine = pytest.mark.parametrize("engine", ENGINES.values(), ids=ENGINES)


def original(engine):
    return engine.driver.__bases__[-1]


@each_engine
def test_an_engine_searches_through_the_hooks_that_we_override(engine):
    assert original(engine).search is BaseSearchEngine.search
    assert original(engine).request is BaseSearchEngine.request
    assert original(engine).name == engine.name.removesuffix(" news")
    parameters = inspect.signature(original(engine).build_payload).parameters
    assert {"query", "region", "safesearch", "timelimit"} <= set(parameters)
    assert isinstance(original(engine)().http_client.client, primp.Client)


@each_engine
def test_results_have_the_fields_that_we_read(engine):
    if fields := set(getattr(original(engine), "elements_xpath", ())):
        assert {
            "title",
            "body",
            *(("url", "date") if engine.kind == "news" else ["href"]),
        } <= fields
    else:
        assert "extract_results" in vars(engine.driver)


@each_engine
def test_disabled_is_read_from_ddgs(engine):
    assert engine.disabled == (original(engine) not in REGISTERED[engine.driver.category].values())


def test_engines_share_an_index_as_ddgs_says():
    assert [engine.index for engine in WEB] == [original(engine).provider for engine in WEB]


def test_startpage_takes_its_token_from_one_method(monkeypatch):
    monkeypatch.setattr(Startpage, "get_sc", lambda _: "token")
    assert Startpage().build_payload("q", "us-en", "off", None)["sc"] == "token"


def test_every_text_engine_that_ddgs_enables_is_a_backend():
    assert set(REGISTERED["text"]) <= set(BACKENDS)
