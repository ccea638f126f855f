"""Tells each text's language: first its script, then the commonest words of that script's languages."""

from functools import cache
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from recommender.text.spelling import script_of
from recommender.text.wordlists import read_lists

UNKNOWN = ""
MARKERS_NEEDED = 2  # one foreign word, as in "la carte", does not change a text's language


@cache
def _scripts() -> dict[str, str]:
    """The script of each language. A script's usual language comes first."""
    return {code: script_of(lists["marker"][0]) for code, lists in read_lists("languages").items()}


@cache
def _marked() -> dict[str, list[int]]:
    marked: dict[str, list[int]] = {}
    for number, (code, lists) in enumerate(read_lists("languages").items()):
        roles = read_lists("grammar").get(code, {}).values()
        for marker in chain(lists["marker"], lists.get("common", ()), *roles):
            marked.setdefault(marker, []).append(number)
    return marked


@cache
def language_in(script: str, language: str) -> str:
    """The language of a word in this script that stands in a text in that language."""
    if _scripts().get(language) == script:
        return language
    return next((code for code, own in _scripts().items() if own == script), UNKNOWN)


def tell_languages(
    forms: list[str], form: NDArray[np.intp], text: NDArray[np.intp], texts: int, usual: str
) -> list[str]:
    """`form` and `text` hold each token's numbers. A text that gives no sign is in the `usual` language."""
    codes = list(_scripts())
    scripts = list(dict.fromkeys([UNKNOWN, *_scripts().values()]))
    numbers = {script: number for number, script in enumerate(scripts)}
    script = np.array([numbers.get(each, 0) for each in map(script_of, forms)], np.intp)
    written = np.bincount(text * len(scripts) + script[form], minlength=texts * len(scripts))
    written = written.reshape(texts, len(scripts))
    written[:, 0] = 0
    main_script = written.argmax(axis=1)

    votes = _votes(forms, form, text, texts)
    is_default = np.array([language_in(own, usual) == code for code, own in _scripts().items()])
    votes = np.where(is_default, votes + 0.5, np.where(votes >= MARKERS_NEEDED, votes, 0))
    votes *= np.array([numbers[own] for own in _scripts().values()]) == main_script[:, None]
    winners = zip(votes.argmax(axis=1).tolist(), main_script.tolist(), strict=True)
    return [codes[winner] if has_script else UNKNOWN for winner, has_script in winners]


def _votes(
    forms: list[str], form: NDArray[np.intp], text: NDArray[np.intp], texts: int
) -> NDArray[np.float32]:
    """How many different markers of each language each text holds."""
    marked = _marked()
    markers = [number for number, each in enumerate(forms) if each in marked]
    marks = np.zeros((len(markers) + 1, len(_scripts())), np.float32)
    for row, number in enumerate(markers, 1):
        marks[row, marked[forms[number]]] = 1
    column = np.zeros(len(forms), np.intp)
    column[markers] = np.arange(1, len(markers) + 1)
    held = np.zeros((texts, len(marks)), np.float32)
    held.reshape(-1)[text * len(marks) + column[form]] = 1
    return held @ marks
