from dataclasses import replace

import pytest

from mcpsurfr.rank.cascade import Cascade
from mcpsurfr.rank.document import Document
from mcpsurfr.rank.terms import Terms
from mcpsurfr.rank.verdict import verdict_of
from mcpsurfr.results import Hit
from tests.pages import document, filler, page

pytestmark = pytest.mark.anyio

ANSWER = "Adult kiwis weigh about three kilograms, as much as a hen."


QUESTION = "How much does a kiwi weigh?"


@pytest.fixture
async def stages(loaded_models):
    return await loaded_models.stages(english=True)


def ranking(question, made, stages=(), keywords=(), hits=()):
    terms = Terms.of(question, keywords, english=True)
    cascade = Cascade(terms, stages)
    cascade.search([document(made, terms), *(Document.of_snippet(hit, terms) for hit in hits)])
    while batch := cascade.next_batch():
        cascade.record(batch, batch.run())
    return cascade


def texts(cascade):
    return [entry.document.text(entry.number) for entry in cascade.ranked()]


def is_weak(cascade):
    return verdict_of(cascade, same_language=True).weak


async def test_an_answer_with_none_of_the_questions_words_is_found_at_the_end_of_a_long_page(
    stages,
):
    made = page(*filler(300), "The physician prescribed aspirin for the migraine. " * 5)
    assert (
        "aspirin"
        in texts(ranking("Which drug do doctors give against headaches?", made, stages))[0]
    )


async def test_a_match_is_weak_only_without_the_answer_and_names_what_is_missing(stages):
    assert not is_weak(ranking(QUESTION, page(*filler(3), ANSWER), stages))
    verdict = verdict_of(ranking(QUESTION, page(*filler(3)), stages), same_language=True)
    assert verdict.weak and {"kiwi", "weigh"} <= set(verdict.missing)


async def test_every_stage_gives_chances_that_favour_the_answer(stages):
    for stage in stages:
        answer, other = stage.scorer.chances(QUESTION, [ANSWER, filler(1)[0]])
        assert 0 < other < 0.05 < 0.2 < answer < 1


def test_keywords_find_what_the_question_does_not_name():
    made = page(*filler(50), ANSWER, *filler(50, "hill"))
    assert is_weak(ranking("How heavy is it?", made))
    assert ANSWER in texts(ranking("How heavy is it?", made, keywords=["weigh"]))[0]


async def test_poor_keywords_do_not_displace_the_answer(stages):
    made = page(*filler(150), ANSWER, *filler(150, "hill"))
    assert ANSWER in texts(ranking(QUESTION, made, stages, ["hill", "pond", "gate"]))[0]


async def test_snippets_that_echo_the_question_do_not_crowd_out_the_pages(stages):
    hits = [Hit(f"https://{n}.example/", "Kiwi weight", f"{QUESTION} {n}") for n in range(40)]
    cascade = ranking(QUESTION, page(*filler(3), "Hens are 3 kg."), stages, hits=hits)
    assert any("3 kg" in text for text in texts(cascade))


async def test_when_time_runs_out_a_page_that_came_last_is_still_ranked(stages):
    cascade = ranking(QUESTION, page(*filler(3)), stages)
    late = document(page(ANSWER, url="https://late.example/"), cascade.terms)
    cascade.search([*cascade.documents, late])
    cascade.without_models()
    assert texts(cascade)[0] == ANSWER


class Listening:
    """A scorer that remembers what it has read."""

    def __init__(self, scorer):
        self.scorer, self.read = scorer, []

    def chances(self, question, texts):
        self.read += texts
        return self.scorer.chances(question, texts)


def listening(stages):
    return [replace(stage, scorer=Listening(stage.scorer)) for stage in stages]


async def test_reading_stops_once_the_leading_places_are_settled_and_the_rest_stay_ranked(stages):
    answers = [
        f"Kiwis of flock {n} weigh {n} kilograms when they are grown. " * 6 for n in range(4)
    ]
    first, last = heard = listening(stages)
    cascade = ranking(QUESTION, page(*filler(150), *answers, *filler(150, "hill")), heard)
    assert all("Kiwis" in text for text in texts(cascade)[:4])
    assert len(last.scorer.read) < last.profile.candidates / 2 < len(texts(cascade))
    assert len(first.scorer.read) <= first.profile.candidates


async def test_every_candidate_is_read_when_none_stands_out(stages):
    _, last = heard = listening(stages)
    ranking(QUESTION, page(*filler(300)), heard)
    assert len(last.scorer.read) == len(set(last.scorer.read)) == last.profile.candidates


async def test_a_stage_waits_for_the_scores_that_choose_its_candidates(stages):
    terms = Terms.of(QUESTION, english=True)
    cascade = Cascade(terms, stages)
    cascade.search([document(page(ANSWER), terms)])
    batch = cascade.next_batch()
    assert batch.stage == 0 and cascade.next_batch() is None
    cascade.record(batch, batch.run())
    assert cascade.next_batch().stage == 1
