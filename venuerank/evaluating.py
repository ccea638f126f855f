"""Measures the models on a home's own facts, under its settings. It changes nothing in the store."""

from collections.abc import Sequence
from datetime import date

from recommender.evaluation.trial import Evaluation, Trial
from recommender.history import users_of
from recommender.holdout import cut
from recommender.models.registry import STANDARD, check_name
from venuedata.errors import UserError
from venuerank.store.snapshots import read_snapshot
from venuerank.store.tuned import read_tuned
from venuerank.workspace import Workspace

TOO_LITTLE = "There is too little to evaluate: import more reviews or check-ins that name their users."


def evaluate(workspace: Workspace, day: date, names: Sequence[str], share: float, most: int) -> Evaluation:
    """With no names, every scorer of the blend and the model that the settings publish."""
    settings = workspace.settings
    names = names or [*STANDARD, settings.model]
    for name in names:
        check_name(name)
    with workspace.store.reading() as connection:
        snapshot, tuned = read_snapshot(connection, day, settings.zone), read_tuned(connection)
    if not all(len(users_of(part)) for part in cut(snapshot, share)):
        raise UserError(TOO_LITTLE)
    trial = Trial.of(snapshot, share, settings.text, settings.training, tuned or {})
    evaluation = trial.measure(names, most, settings.publish)
    if not evaluation.rankings and not evaluation.ratings:
        raise UserError(TOO_LITTLE)
    return evaluation
