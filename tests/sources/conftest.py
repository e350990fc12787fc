import pytest

from mcpsurfr.sources import plan
from tests.sources.scene import TEN, Racing


@pytest.fixture
def patient(monkeypatch):
    """A loaded machine must not pass for a silent engine."""
    monkeypatch.setattr(plan, "_LEAST_PATIENCE_S", 60)
    monkeypatch.setattr(plan, "DEADLINE_S", 60)


@pytest.fixture
def impatient(monkeypatch, patient):
    monkeypatch.setattr(plan, "_LEAST_PATIENCE_S", 0.1)
    monkeypatch.setattr(plan, "_PATIENCE", 0)


@pytest.fixture
async def paced(web, settings, patient):
    """With the real allowances."""
    web.results = list(TEN)
    racing = Racing(settings)
    yield racing
    await racing.close()


@pytest.fixture
def racing(paced, unpaced):
    return paced
