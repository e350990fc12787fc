import asyncio
from dataclasses import replace

import pytest

from mcpsurfr.rank.language import Languages
from mcpsurfr.rank.models import MINILM
from mcpsurfr.rank.ranker import Cores, Ranker
from mcpsurfr.rank.scorers import Stage
from mcpsurfr.rank.terms import Terms
from mcpsurfr.results import Collected
from tests.pages import filler, page
from tests.server.scene import until

pytestmark = pytest.mark.anyio

QUESTION = "How much does a kiwi weigh?"
STUCK = "https://stuck.example/"


class WorkersStuckOnOnePage:
    async def run(self, function, made, *arguments):
        if made.url == STUCK:
            await asyncio.Event().wait()
        return function(made, *arguments)


class OneCountingModel:
    def __init__(self):
        self.read = 0

    async def stages(self, *, english):
        return [Stage(self, replace(MINILM.profile, places=20, candidates=20))]

    def chances(self, question, texts):
        self.read += len(texts)
        return [0.1] * len(texts)


async def test_pages_that_no_source_listed_are_ranked_while_one_is_still_being_split():
    urls = [*(f"https://{n}.example/" for n in range(5)), STUCK]
    pages = {url: page(*filler(40, f"hill{n}"), url=url) for n, url in enumerate(urls)}
    model = OneCountingModel()
    cores = Cores(model, WorkersStuckOnOnePage())
    terms = Terms.of(QUESTION, english=True)
    with cores.threads, Ranker(cores, terms, Languages.of(QUESTION)) as ranker:
        ranker.assess(Collected(pages=pages))
        await until(lambda: model.read >= 18)
        assert ranker.assess(Collected(pages=pages)).ranking
