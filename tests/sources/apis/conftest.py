from dataclasses import replace

import pytest

from standin.apis import SEARXNG_URL


@pytest.fixture
def settings(settings):
    """With every API that needs setting up."""
    return replace(
        settings, searxng_url=SEARXNG_URL, brave_api_key="brave-key", tavily_api_key="tavily-key"
    )
