"""Tells a broken source from a quiet one."""

from collections import Counter
from collections.abc import Mapping

from crawler.addresses import host_of
from crawler.limits import Forbidden, HostClosed, Skipped
from crawler.visits import Visit

FAR_FEWER = 0.5  # less than this share of the usual
FEWEST_PAGES = 3  # of a large site: one venue that loses its reviews is no sign of a redesign
FEWEST_VALUES = 3


class Checkup:
    """Watches a crawl's visits. `totals` is what all the visited pages yield, unchanged ones included."""

    def __init__(self) -> None:
        self.totals: Counter[str] = Counter()
        self._all_usual: Counter[str] = Counter()
        self._usual: Counter[str] = Counter()  # of the pages read since the last good crawl
        self._got: Counter[str] = Counter()
        self._poorer_pages: Counter[str] = Counter()
        self._reached = 0
        self._refused = 0
        self._fatal: str | None = None
        self._first_failure: str | None = None

    def note(self, visit: Visit) -> None:
        if visit.failure:
            self._note_failure(visit, visit.failure)
        if visit.failure or not (state := visit.state):
            return
        self._reached += not (visit.leads and visit.leads.redirect)
        self.totals.update(state.yields)
        self._all_usual.update(state.usual)
        if visit.downloaded or state.yields != state.usual:
            self._usual.update(state.usual)
            self._got.update(state.yields)
            self._poorer_pages.update(
                name for name, n in state.usual.items() if state.yields.get(name, 0) < n
            )

    def access_problem(self) -> str | None:
        if self._fatal:
            return self._fatal
        if not self._reached:
            return self._first_failure or "its start redirects in a loop"
        if self._refused >= self._reached:
            return f"it refused {self._refused} of {self._refused + self._reached} pages (status 403 or 401)"
        return None

    def yield_problem(self, usual_totals: Mapping[str, int]) -> str | None:
        """`usual_totals` are those of the last good round, if this crawl completed one too."""
        for name in _in_order(self._usual):
            is_wide = (
                self._poorer_pages[name] >= FEWEST_PAGES or 2 * self._usual[name] >= self._all_usual[name]
            )
            if is_wide and _is_far_fewer(name, self._got[name], self._usual[name]):
                return f"the pages read gave {_fall(name, self._got[name], self._usual[name])}"
        for name in _in_order(usual_totals):
            if _is_far_fewer(name, self.totals[name], usual_totals[name]):
                return f"the site gave {_fall(name, self.totals[name], usual_totals[name])}"
        return None

    def _note_failure(self, visit: Visit, failure: Skipped) -> None:
        problem = f"{visit.link.url}: {failure}"
        self._first_failure = self._first_failure or problem
        self._refused += isinstance(failure, Forbidden)
        if isinstance(failure, HostClosed):
            self._fatal = self._fatal or f"{host_of(visit.link.url)}: {failure}"
        elif isinstance(failure, Forbidden) and visit.link.is_start:
            self._fatal = self._fatal or problem


def _in_order(counts: Mapping[str, int]) -> list[str]:
    """Venues and reviews before their fields, whose loss follows from theirs."""
    return sorted(counts, key=lambda name: (" " in name, name != "venues", name))


def _is_far_fewer(name: str, got: int, usual: int) -> bool:
    return got < FAR_FEWER * usual and (usual >= FEWEST_VALUES or " " not in name)


def _fall(name: str, got: int, usual: int) -> str:
    what = f"values of {name}" if " " in name else name
    return f"{got:,} {what} where there used to be {usual:,}"
