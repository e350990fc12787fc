import pytest

from mcpsurfr.sources import Engines, race, traffic
from tests.sources.scene import TEN


@pytest.fixture(autouse=True)
def patient(monkeypatch):
    """A loaded machine must not pass for a silent engine, or outlast a rest."""
    monkeypatch.setattr(traffic, "_RESTS_S", (600,))
    monkeypatch.setattr(race, "_LEAST_PATIENCE_S", 60)


@pytest.fixture
def impatient(monkeypatch, patient):
    monkeypatch.setattr(race, "_LEAST_PATIENCE_S", 0.1)
    monkeypatch.setattr(race, "_PATIENCE", 0)


@pytest.fixture
def engines(web, settings):
    web.results = list(TEN)
    return Engines(settings)
