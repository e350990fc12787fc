"""What the engines did, in words for the reply. Warnings are terse: they spend its tokens."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from mcpsurfr.faults import SearchError
from mcpsurfr.sources.answer import Answer
from mcpsurfr.sources.catalog import Engine


def _grouped(pairs: Iterable[tuple[str, Engine]]) -> list[str]:
    names: dict[str, list[str]] = defaultdict(list)
    for label, engine in pairs:
        names[label].append(engine.name)
    return [f"{label}: {', '.join(sorted(names[label]))}" for label in sorted(names)]


def faults(answers: Mapping[Engine, Answer]) -> list[str]:
    return _grouped((a.outcome, engine) for engine, a in answers.items() if not a.proper)


def failure(
    answers: Mapping[Engine, Answer], silent: Iterable[Engine], resting: Mapping[Engine, float]
) -> SearchError:
    """`resting` has the seconds left for each engine that rests, asked in this race or not."""
    failed = {engine: answer for engine, answer in answers.items() if not answer.proper}
    states = [
        (f"{a.outcome} ({a.detail})" if a.outcome == "failed" else a.outcome, engine)
        for engine, a in failed.items()
    ]
    states += [("no answer yet", engine) for engine in silent]
    told = {engine for _, engine in states}
    if not told:
        return SearchError("Too many searches are waiting for the engines. Try again shortly.")
    states += [("resting", engine) for engine in resting if engine not in told]

    if any(answer.detail.startswith("certificate") for answer in failed.values()):
        advice = "If a proxy inspects TLS, set SSL_CERT_FILE to its certificate authority."
    elif any(answer.outcome == "blocked" for answer in failed.values()):
        wait = max(10, round(min(resting.values(), default=0)))
        advice = f"Try again in {wait} s, search less often, or use another network or HTTPS_PROXY."
    else:
        advice = "Check the network and HTTPS_PROXY, then try again."
    return SearchError(
        f"No search engine answered; {'; '.join(_grouped(states))}. "
        f"{advice} `mcpsurfr doctor` tests each engine."
    )
