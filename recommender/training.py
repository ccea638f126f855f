"""From a day's facts to a validated model.

The scorers are fitted twice. Fitted without the latest visits, they show on those visits how they should be
blended and how good the result is. Then they are fitted on everything, and keep that blend.
"""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace

from threadpoolctl import threadpool_limits

from recommender.blending.blend import Blend, Errand
from recommender.blending.boosting import learn_forest
from recommender.blending.examples import Example
from recommender.blending.weighing import Contests, learn_weights
from recommender.gate import refusal
from recommender.history import History
from recommender.model import Model, blended
from recommender.models.lstm.scorer import Lstm
from recommender.models.registry import BLEND, STANDARD, scorer_class
from recommender.models.scorer import Lesson, Scorer
from recommender.options import TrainingOptions
from recommender.ratings.stars import Stars
from recommender.rehearsal import Rehearsal, lesson_from
from recommender.saving import Arrays
from recommender.text.model import TextModel
from recommender.validation import faulty_parts, validate
from venuedata.parts import Engine, locally
from venuedata.snapshot import Snapshot

# Shares of the users: the gate's, whom the blend never sees, and those who tell the trees when to stop.
JUDGES, JUDGES_OF_FEW, FEW_EXAMPLES = 0.1, 0.3, 1000
CHECKERS = 0.12

log = logging.getLogger(__name__)


def train(
    snapshot: Snapshot,
    text_model: TextModel,
    options: TrainingOptions,
    *,
    name: str = BLEND,
    tuned: Mapping[str, float] | None = None,
    earlier: Model | None = None,
    engine: Engine = locally,
) -> Model:
    """`snapshot.reviews` carries the text model's analyses. `summary["refused"]` holds the gate's verdict.

    Given an `earlier` model, it keeps that one's blends and teaches its LSTM only what is new.
    """
    rehearsal = Rehearsal.of(snapshot, text_model, options)
    rehearsal = replace(rehearsal, lesson=replace(rehearsal.lesson, engine=engine))
    trial, judges = rehearse(rehearsal, name, tuned or {}, earlier)
    validation = validate(trial, judges)
    del rehearsal, judges  # they hold a copy of most reviews
    lesson = replace(
        lesson_from(snapshot, text_model, options),
        tuned=tuned or {},
        earlier=(earlier or trial).scorers,
        engine=engine,
    )
    model = _fitted(name, History.of(snapshot), lesson, also=[Stars.name])
    _adopt(model, {errand: blend.arrays for errand, blend in trial.blends.items()})
    model.rehearsed = trial.scorers[Lstm.name].arrays
    model.summary = {
        "validation": validation,
        "refused": refusal(name, faulty_parts(model), validation),
        "blend": "boosted" if any(blend.forest for blend in model.blends.values()) else "simple",
        "lstm": bool(model.scorers[Lstm.name].arrays),
    }
    return model


def rehearse(
    rehearsal: Rehearsal, name: str, tuned: Mapping[str, float], earlier: Model | None = None
) -> tuple[Model, list[Example]]:
    """The model of the earlier facts, and held-out examples that it has learnt nothing from."""
    start = {Lstm.name: Lstm(earlier.history, earlier.rehearsed)} if earlier else {}
    trial = _fitted(name, rehearsal.history, replace(rehearsal.lesson, tuned=tuned, earlier=start))
    if earlier:
        _adopt(trial, {errand: blend.arrays for errand, blend in earlier.blends.items()})
    else:
        trial.blends = learn_blends(blended(trial.scorers), rehearsal)
    return trial, rehearsal.examples_of(0, _judges(rehearsal) if name == BLEND else 1)


def learn_blends(scorers: Sequence[Scorer], rehearsal: Rehearsal) -> dict[Errand, Blend]:
    judges = _judges(rehearsal)
    groups = rehearsal.examples_of(judges + CHECKERS, 1), rehearsal.examples_of(judges, judges + CHECKERS)
    blends: dict[Errand, Blend] = {}
    with threadpool_limits(1, "blas"):  # one query's products are too small to share out
        for errand in Errand:
            taught, checked = ([one for one in group if Errand.of(one.asked) is errand] for group in groups)
            if errand is Errand.NEXT and not taught:
                blends[errand] = Blend(
                    errand, scorers, {"weights": blends[Errand.DISCOVER].arrays["weights"]}
                )
                continue
            contests = Contests.of(scorers, taught + checked)
            arrays = {"weights": learn_weights(errand, [scorer.name for scorer in scorers], contests)}
            if errand is not Errand.STRANGER:
                arrays |= learn_forest(Blend(errand, scorers, arrays), taught, checked)
            blends[errand] = Blend(errand, scorers, arrays)
    return blends


def _judges(rehearsal: Rehearsal) -> float:
    return JUDGES_OF_FEW if len(rehearsal.examples) < FEW_EXAMPLES else JUDGES


def _fitted(name: str, history: History, lesson: Lesson, also: Sequence[str] = ()) -> Model:
    log.info("Fitting the scorers on %s visits", f"{len(history.visits):,}")
    scorers = {name: scorer.fit(history, lesson) for name, scorer in STANDARD.items()}
    for other in dict.fromkeys([*also, name]):
        if other != BLEND and other not in scorers:
            scorers[other] = scorer_class(other).fit(history, replace(lesson, earlier=dict(scorers)))
    assert lesson.profiles is not None
    return Model(name, history, lesson.profiles, scorers)


def _adopt(model: Model, blends: Mapping[Errand, Arrays]) -> None:
    model.blends = {
        errand: Blend(errand, blended(model.scorers), arrays) for errand, arrays in blends.items()
    }
