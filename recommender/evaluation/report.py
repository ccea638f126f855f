"""An evaluation as one HTML file, which loads nothing and names no user."""

import base64
import io
from importlib.resources import files
from typing import Any

from jinja2 import Template
from matplotlib import rc_context
from matplotlib.figure import Figure

from recommender.evaluation.tables import Table
from recommender.models.registry import BLEND
from recommender.ranking.ranker import POPULARITY
from recommender.ratings.stars import Stars

INK, QUIET, ACCENT, LINE = "#251f1a", "#6b6053", "#bb3a20", "#e0d6c6"
STYLE: Any = {"svg.hashsalt": "venuerank", "font.size": 9, "text.color": INK, "axes.edgecolor": LINE}


def render_report(title: str, cut: str, tables: list[Table]) -> str:
    page = Template((files(__package__) / "report.html").read_text("utf-8"), autoescape=True)
    return page.render(title=title, cut=cut, sections=[(table, _plot(table)) for table in tables])


def _plot(table: Table) -> str:
    """Each model's figure and interval, with a line at the baseline's, as an SVG in base64."""
    names = [row[0] for row in table.rows]
    with rc_context(STYLE):
        figure = Figure(figsize=(7.5, 0.7 + 0.24 * len(names)), layout="constrained")
        axes = figure.subplots()
        axes.axvline(
            table.intervals[names.index(table.baseline)].mean, color=QUIET, linestyle=":", linewidth=1
        )
        for row, (name, interval) in enumerate(zip(names, table.intervals, strict=True)):
            colour = ACCENT if name in (BLEND, Stars.name) else QUIET
            axes.hlines(row, interval.low, interval.high, colour, linewidth=2, alpha=0.45)
            axes.plot(interval.mean, row, "o", color=colour, markersize=5)
        axes.set_yticks(range(len(names)), names)
        axes.set_ylim(len(names) - 0.4, -0.6)
        better = "higher" if table.baseline == POPULARITY else "lower"
        axes.set_xlabel(f"{table.header[1]} with its 95% interval; {better} is better", color=QUIET)
        axes.spines[["top", "right", "left"]].set_visible(False)
        axes.tick_params(length=0, pad=6, labelcolor=INK)
        axes.grid(axis="x", color=LINE, linewidth=0.5)
        drawn = io.BytesIO()
        figure.savefig(drawn, format="svg", transparent=True, metadata={"Date": None})
    return base64.b64encode(drawn.getvalue()).decode()
