"""The papers' models by name. Each is imported only when it is asked for."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from recommender.models.scorer import Scorer

PAPERS = ("drnn-bes", "bilstm-cf", "arabic-svd", "opinion-ensemble", "spark-hybrid")
RATING_PAPERS = ("bilstm-cf", "arabic-svd", "opinion-ensemble")
READING_PAPERS = ("bilstm-cf", "spark-hybrid")  # these need the reviews' texts to learn from


def paper_class(name: str) -> type["Scorer"]:
    """`arabic-svd` is the class `ArabicSvd` of the module `arabic_svd`."""
    module = import_module(f"recommender.papers.{name.replace('-', '_')}")
    return getattr(module, name.title().replace("-", ""))
