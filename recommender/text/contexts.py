"""Finds the occasions, company, moods, diets and dishes that a text speaks for or against."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

import numpy as np
import polars as pl

from recommender.text.arrays import distinct_by_text
from recommender.text.aspects import hear
from recommender.text.expressions import Expressions, Found
from recommender.text.languages import language_in
from recommender.text.opinions import Opinions
from recommender.text.options import TextOptions
from recommender.text.spelling import script_of
from recommender.text.tokens import Mask, Positions, Tokens
from recommender.text.wordlists import Listed, read_lists

UNRELATED = "unrelated"  # expressions that only hide a shorter one, as "up to date" does
BORROWED_KINDS = ("meal", "diet", "dish")  # languages without a list know "brunch" and "sushi" by those names
AGAINST = -0.3  # a mention whose polarity is below this counts against its context


def built_in_contexts() -> dict[str, list[str]]:
    """The names of the contexts of each kind."""
    return read_lists("contexts/kinds")


@dataclass(frozen=True)
class ContextMentions:
    found: Found  # labelled by place in `Contexts.names`
    against: Mask


class Contexts:
    def __init__(self, options: TextOptions, learnt: dict[str, Listed]) -> None:
        """`learnt` holds the expressions that word2vec added, by language and context."""
        built_in = (name for names in built_in_contexts().values() for name in names)
        self.names = list(dict.fromkeys([*built_in, *options.contexts]))
        self._options, self._learnt = options, learnt
        self.expressions = cache(self._expressions)
        self._finder = Expressions(self._entries)

    def _expressions(self, language: str) -> dict[str, set[str]]:
        """Of each context, in one language."""
        kinds = built_in_contexts()
        borrowed = {name: [name] for kind in BORROWED_KINDS for name in kinds[kind]}
        in_script = [
            {
                name: [seed for seed in seeds if language_in(script_of(seed), language) == language]
                for name, seeds in lists.items()
            }
            for lists in (borrowed, self._options.contexts)
        ]
        sources = read_lists(f"contexts/{language}"), *in_script, self._learnt.get(language, {})
        return {name: {each for lists in sources for each in lists.get(name, ())} for name in self.names}

    def _entries(self, language: str) -> Iterator[tuple[str, int]]:
        """Context c1 brings c2 with it when |c1 ∩ c2| / |c2| reaches the overlap threshold."""
        sets = list(self.expressions(language).values())
        for expressions in filter(None, sets):
            for label, other in enumerate(sets):
                if other and len(expressions & other) / len(other) >= self._options.context_overlap:
                    yield from ((expression, label) for expression in sorted(expressions))
        yield from ((expression, -1) for expression in read_lists(f"contexts/{language}").get(UNRELATED, ()))

    def find(self, tokens: Tokens) -> Found:
        found = self._finder.find(tokens)
        return found.where(found.label >= 0)

    def read(self, opinions: Opinions) -> ContextMentions:
        found = self.find(opinions.tokens)
        heard = hear(opinions, found)
        in_clause = opinions.clause[heard.opinion] == opinions.clause[found.start]
        blamed = (heard.polarity < AGAINST) & in_clause
        wished = opinions.doubted[found.start] & (heard.polarity <= 0)  # "if only they had a patio"
        against = blamed | opinions.negated[found.start]
        return ContextMentions(found.where(against | ~wished), against[against | ~wished])

    def columns(self, tokens: Tokens, mentions: ContextMentions) -> dict[str, pl.Series]:
        """Each text's contexts for and against, by the balance of its mentions."""
        count = len(self.names)
        cells, cell = np.unique(
            tokens.text[mentions.found.start] * count + mentions.found.label, return_inverse=True
        )
        balance = np.bincount(cell, np.where(mentions.against, -1, 1), len(cells))

        def named(chosen: Positions) -> pl.Series:
            numbers = distinct_by_text(chosen // count, chosen % count, tokens.texts)
            return numbers.list.eval(
                pl.element().replace_strict(range(count), self.names, return_dtype=pl.String)
            )

        return {"contexts": named(cells[balance > 0]), "contexts_against": named(cells[balance < 0])}
