"""Which sources a search may ask, given the settings, the backend that it names and its filters."""

from dataclasses import dataclass

from mcpsurfr import backends, urls
from mcpsurfr.backends import Backend
from mcpsurfr.settings import Settings
from mcpsurfr.sources.query import Query


@dataclass(frozen=True, slots=True)
class Tier:
    """Sources that can stand in for each other, best first. The next tier is the fallback."""

    backends: tuple[Backend, ...]
    named: bool = False  # By the caller, so that whatever it answers stands.
    empty_stands: bool = True  # False if it speaks only for the news, or for one site.


def usable(settings: Settings) -> list[Backend]:
    """All that may ever be asked, in order."""
    ready = [each for each in backends.TABLE if not each.needs or getattr(settings, each.needs)]
    # Dropping a key that has reached its limit would be a change of identity to get round it.
    keyed = {each.chosen_as for each in ready if each.needs}
    ready = [each for each in ready if each.needs or each.chosen_as not in keyed]
    if not settings.backends:
        return ready
    return [each for name in settings.backends for each in ready if each.chosen_as == name]


def in_auto(settings: Settings) -> list[Backend]:
    return [each for each in usable(settings) if each.in_auto or settings.backends]


def tiers(name: str, query: Query, settings: Settings) -> tuple[Tier, ...]:
    """The named backend, then news if that was asked for, the web, and last the single sites."""
    found = []
    if name != "auto":
        family = [each for each in usable(settings) if each.chosen_as == name]
        news = [each for each in family if each.news and query.filters.news]
        found.append(Tier(tuple(news or (each for each in family if each.web)), named=True))

    fit = [each for each in in_auto(settings) if set(ignored_filters(each, query)) <= {"news"}]
    if query.filters.news:
        found.append(Tier(tuple(each for each in fit if each.news), empty_stands=False))
        fit = [each for each in fit if not each.news and not each.site]
    found.append(Tier(tuple(each for each in fit if each.web and not each.site)))
    sites = [each for each in fit if each.site and _may_list(each.site, query)]
    found.append(Tier(tuple(sites), empty_stands=False))
    return tuple(found)


def ignored_filters(backend: Backend, query: Query) -> list[str]:
    """The filters that would not hold in this source's answer."""
    filters = query.filters
    # News is dated, so a limit that its source lacks is applied afterwards.
    dated = filters.news and backend.news
    local = backend.covers(query.country) and (backend.news_by_country or not dated)
    held = {
        "recency": filters.recency is None or filters.recency in backend.recency or dated,
        "region": local or not query.region_chosen,
        "safesearch": backend.safesearch or query.safesearch != "on",
        "include_domains": len(filters.include_domains) <= backend.most_domains,
        "news": backend.news or not filters.news,
    }
    return [name for name, holds in held.items() if not holds]


def _may_list(site: str, query: Query) -> bool:
    included = query.filters.include_domains
    return query.admits(f"https://{site}/") or any(urls.within(each, [site]) for each in included)
