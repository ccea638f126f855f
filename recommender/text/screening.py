"""What the event rules need to know of a text. Nothing here is trained."""

from functools import cache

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


def screen(texts: pl.Series, toned: pl.Series) -> pl.DataFrame:
    """For each text, `hazard` (it reports illness or pests) and, where `toned`, the lexicon's `polarity`.

    Most texts need no tone and have no word of a hazard, and are not read at all.
    """
    rows = (toned | texts.str.to_lowercase().str.contains(_cues())).arg_true()
    read = (read_opinions(tokenise(batch)) for batch in in_batches(texts.gather(rows)))
    found = pl.concat(
        pl.DataFrame({"hazard": _reports_hazard(opinions), "polarity": np.tanh(opinions.logits() / 2)})
        for opinions in read
    )
    every = toned.to_frame("toned").with_row_index("row")
    every = every.join(found.with_columns(row=rows), on="row", how="left", maintain_order="left")
    return every.select(pl.col("hazard").fill_null(False), polarity=pl.when("toned").then("polarity"))


@cache
def _cues() -> str:
    """An English cue, however stretched or in the plural; or any letter or entity that may spell another."""
    words = ("".join(f"{letter}+" for letter in cue) for cue in read_lists("hazards")["cues"]["en"])
    return rf"(?-u:\b)(?:{'|'.join(words)})e*s*(?-u:\b)|[\p{{L}}&&\P{{ASCII}}]|&#|&[a-z]+;"


def _reports_hazard(opinions: Opinions) -> Mask:
    found = _HAZARDS.find(opinions.tokens)
    at = found.start[found.label > 0]
    # The lexicon may have taken the negator into a phrase of its own, as in "never got".
    denied = opinions.negated[at] | (opinions.tokens.role[at - 1] == Role.NEGATOR)
    return opinions.tokens.sum_by_text(at[~denied & ~opinions.doubted[at]]) > 0
