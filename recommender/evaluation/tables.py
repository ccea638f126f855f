"""An evaluation in words and cells, the same for the terminal and the report."""

from dataclasses import dataclass
from datetime import datetime
from zoneinfo import ZoneInfo

from recommender.evaluation.intervals import Interval
from recommender.evaluation.measuring import MEAN
from recommender.evaluation.questions import NEW_VENUES, NEXT_VISIT
from recommender.evaluation.trial import Evaluation, RankingTable, RatingTable
from recommender.ranking.ranker import POPULARITY

QUESTIONS = {NEW_VENUES: "Which new venues will the user like?", NEXT_VISIT: "Which venue comes next?"}


@dataclass(frozen=True)
class Table:
    title: str
    scope: str
    header: list[str]
    rows: list[list[str]]
    intervals: list[Interval]  # of each row's main figure, which `header[1]` names
    baseline: str


def describe_cut(evaluation: Evaluation, zone: str) -> str:
    held = f"{evaluation.held_out:,} of other pairs of user and venue, since dates cannot divide them"
    if evaluation.cut_time is not None:
        moment = datetime.fromtimestamp(evaluation.cut_time, ZoneInfo(zone))
        held = f"the {evaluation.held_out:,} from {moment:%Y-%m-%d %H:%M} on"
    return f"Trained on {evaluation.learnt:,} events at {evaluation.venues:,} venues, tested on {held}."


def tables_of(evaluation: Evaluation) -> list[Table]:
    return [*map(_ranking_table, evaluation.rankings), *map(_rating_table, evaluation.ratings)]


def _ranking_table(table: RankingTable) -> Table:
    header = [
        "model",
        "NDCG@10",
        "95% interval",
        "against popularity",
        "recall@10",
        "hit@1",
        "MRR@10",
        "coverage",
    ]
    rows = [
        [
            each.model,
            *_cells(each.ndcg),
            "" if each.model == POPULARITY else _verdict(each.gain, f" ({_span(each.gain, '+.4f')})"),
            *(f"{figure:.4f}" for figure in (each.recall, each.hit_at_1, each.mrr)),
            f"{each.coverage:.1%}",
        ]
        for each in table.models
    ]
    scope = f"{table.users}, {table.questions:,} asked"
    return Table(QUESTIONS[table.task], scope, header, rows, [each.ndcg for each in table.models], POPULARITY)


def _rating_table(table: RatingTable) -> Table:
    header = ["model", "RMSE", "95% interval", "against the mean", "MAE"]
    rows = [
        [each.model, *_cells(each.rmse), "" if each.model == MEAN else _verdict(each.gain), f"{each.mae:.4f}"]
        for each in table.models
    ]
    scope = f"{table.users}, {table.ratings:,} rated"
    return Table(
        "What rating will the user give?", scope, header, rows, [each.rmse for each in table.models], MEAN
    )


def _cells(figure: Interval) -> tuple[str, str]:
    return f"{figure.mean:.4f}", _span(figure, ".4f")


def _span(interval: Interval, form: str) -> str:
    return f"{interval.low:{form}} to {interval.high:{form}}"


def _verdict(gain: Interval, detail: str = "") -> str:
    if gain.low == gain.high == 0:
        return "same"
    return ("better" if gain.low > 0 else "worse" if gain.high < 0 else "unclear") + detail
