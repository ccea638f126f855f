"""Says what a ranking could not honour, and why a list is empty."""

import difflib
from collections.abc import Iterator

import numpy as np

from recommender.ranking import filters
from recommender.ranking.catalog import Catalog, folded
from recommender.ranking.ranker import Ranking
from venuedata.counting import counted


def notes_on(ranking: Ranking, catalog: Catalog) -> Iterator[str]:
    query = ranking.query
    if query.user_id is not None and not len(ranking.situation.visits):
        yield "Nothing is known of this user, so this is the overall list."
    if query.near is not None and not catalog.located.any():
        yield "No venue has coordinates, so distance is not weighed."
    if query.category is not None and folded(query.category) not in catalog.categories:
        yield _no_such_category(query.category, catalog)
    elif not ranking.venues:
        counts = filters.tally(ranking.left_out).items()
        yield f"No venue is left: {', '.join(f'{count:,} {reason}' for reason, count in counts)}."
    elif ranking.match is not None:
        matched = int(np.count_nonzero(ranking.match.relevance[ranking.venues]))
        if not matched:
            yield f'No venue here matches "{query.text}", so these are ranked without it.'
        elif matched < len(ranking.venues):
            verb = "matches" if matched == 1 else "match"
            yield f'Only {counted(matched, "venue")} here {verb} "{query.text}"; the rest follow.'
    elif len(ranking.venues) > 1 and not np.ptp(ranking.scores):
        yield "Nothing tells these venues apart yet, so they are in the order of their ids."


def _no_such_category(category: str, catalog: Catalog) -> str:
    if not catalog.categories:
        return "No venue has a category; try the words as a query."
    close = difflib.get_close_matches(folded(category), catalog.categories, n=1)
    hint = f'; did you mean "{catalog.categories[close[0]].name}"?' if close else "."
    return f'No venue is in the category "{category}"{hint}'
