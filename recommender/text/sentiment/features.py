"""The linear model's view of a text: which hashed words, pairs of words and runs of letters it holds."""

from functools import lru_cache
from itertools import chain

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from recommender.text.arrays import Positions, distinct, ranges
from recommender.text.expressions import MIXER
from recommender.text.opinions import Opinions
from recommender.text.tokens import Tokens
from recommender.text.words import Role, Word, term_of

BITS = 20
FEATURES = 1 << BITS
# Runs of letters reach what stems miss: dialect, compounds and misspellings. English does better without.
LETTER_RUNS = {"zh": (1, 2), "ja": (1, 2), "ar": (3, 4), "": ()}
USUAL_RUNS = (4,)
OPENING, CLOSING = 12, 16  # tokens; a word there counts once more, since verdicts stand there
NEGATED, AT_EDGE = np.uint64(1 << 32), np.uint64(1 << 33)

Keys = NDArray[np.uint64]


def features_of(opinions: Opinions) -> sparse.csr_array:
    """Texts by `FEATURES`, with ones."""
    tokens = opinions.tokens
    term = tokens.term.astype(np.uint64)
    spoken = tokens.role != Role.END
    paired = (tokens.after[:-1] > 1) & (spoken[:-1] | spoken[1:])
    single = term | opinions.negated * NEGATED
    edge = (tokens.role == Role.CONTENT) & ((tokens.before < OPENING) | (tokens.after < CLOSING))
    kinds = [
        (tokens.text[spoken], single[spoken]),
        (tokens.text[edge], single[edge] | AT_EDGE),
        (tokens.text[1:][paired], (term[:-1] << np.uint64(32) | term[1:])[paired]),
        _letter_runs(tokens),
    ]
    cells = distinct(np.concatenate([text << BITS | _hashed(keys) for text, keys in kinds]))
    starts = np.searchsorted(cells, np.arange(tokens.texts + 1) << BITS).astype(np.int32)
    columns = (cells & (FEATURES - 1)).astype(np.int32)
    return sparse.csr_array((np.ones(len(cells), np.float32), columns, starts), (tokens.texts, FEATURES))


def _hashed(keys: Keys) -> Positions:
    return (keys * np.uint64(MIXER) >> np.uint64(64 - BITS)).astype(np.intp)


def _letter_runs(tokens: Tokens) -> tuple[Positions, Keys]:
    by_word = [() if word.language == "en" else _runs_of(word) for word in tokens.words]
    lengths = np.fromiter(map(len, by_word), np.intp, len(by_word))
    runs = np.fromiter(chain.from_iterable(by_word), np.uint64)
    at = np.flatnonzero(lengths[tokens.word])
    ends, counts = np.cumsum(lengths)[tokens.word[at]], lengths[tokens.word[at]]
    return np.repeat(tokens.text[at], counts), runs[ranges(ends - counts, ends)]


@lru_cache(1 << 17)
def _runs_of(word: Word) -> tuple[int, ...]:
    sizes = LETTER_RUNS.get(word.language, USUAL_RUNS) if word.role == Role.CONTENT else ()
    padded = f"<{word.form}>"
    runs = (padded[at : at + size] for size in sizes for at in range(len(padded) - size + 1))
    return tuple(term_of(f" {run}") for run in runs if run not in "<>")
