"""What the event rules need to know of a text. Nothing here is trained."""

from collections.abc import Iterable

import numpy as np
import polars as pl

from recommender.text.expressions import Expressions
from recommender.text.opinions import Opinions, read_opinions
from recommender.text.tokens import Mask, in_batches, tokenise
from recommender.text.wordlists import read_lists
from recommender.text.words import Role


def _hazards(language: str) -> list[tuple[str, int]]:
    lists = read_lists("hazards").get(language, {})
    return [(expression, name != "harmless") for name, listed in lists.items() for expression in listed]


_HAZARDS = Expressions(_hazards)


def screen(texts: Iterable[str | None]) -> pl.DataFrame:
    """For each text, `hazard` (it reports illness or pests) and the lexicon's `polarity`, from -1 to 1."""
    read = (read_opinions(tokenise(batch)) for batch in in_batches(texts))
    return pl.concat(
        pl.DataFrame({"hazard": _reports_hazard(opinions), "polarity": np.tanh(opinions.logits() / 2)})
        for opinions in read
    )


def _reports_hazard(opinions: Opinions) -> Mask:
    found = _HAZARDS.find(opinions.tokens)
    at = found.start[found.label > 0]
    # The lexicon may have taken the negator into a phrase of its own, as in "never got".
    denied = opinions.negated[at] | (opinions.tokens.role[at - 1] == Role.NEGATOR)
    return opinions.tokens.sum_by_text(at[~denied & ~opinions.doubted[at]]) > 0
