"""What the operator can set about reading reviews."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field, StringConstraints, field_validator

from venuedata.options import Options

Similarity = Literal["cosine", "dice", "tversky", "jaro-winkler", "damerau-levenshtein"]
Learner = Literal["linear", "bilstm"]
Seed = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=80)]


class TextOptions(Options):
    """How reviews are read."""

    learners: list[Learner] = ["linear"]
    """The sentiment models learnt from stars, of "linear" and "bilstm". With none, the lexicon judges."""
    glove: Path | None = Field(None, examples=["/data/glove.6B.100d.txt"])
    """A file of GloVe vectors for the Bi-LSTM, which otherwise starts from word2vec of your reviews."""
    transformer: str | None = Field(
        None, examples=["distilbert/distilbert-base-uncased-finetuned-sst-2-english"]
    )
    """A pretrained sentiment classifier, by hub id or folder. Needs the `transformer` extra."""
    transformer_languages: list[str] = Field([], examples=[["en"]])
    """The languages that the transformer can read. With none listed it reads every review."""
    similarity: Similarity = "cosine"
    """Groups phrases into themes: "cosine", "dice", "tversky", "jaro-winkler" or "damerau-levenshtein"."""
    contexts: dict[str, list[Seed]] = Field({}, examples=[{"board games": ["board game", "chess", "桌游"]}])
    """Your own contexts, each with its seed expressions. A built-in context's name adds to its seeds."""
    context_overlap: float = Field(0.6, gt=0, le=1)
    """A context brings with it each other context that has at least this share of its expressions in it."""

    @field_validator("glove")
    @classmethod
    def _whole_path(cls, path: Path | None) -> Path | None:
        if path and not path.expanduser().is_absolute():
            raise ValueError("must be a full path, since scheduled runs start in another folder")
        return path

    @field_validator("contexts")
    @classmethod
    def _usable_contexts(cls, contexts: dict[str, list[str]]) -> dict[str, list[str]]:
        for name, seeds in contexts.items():
            if not name.replace(" ", "").replace("-", "").replace("_", "").isalnum():
                raise ValueError(f'"{name}" cannot name a context; use letters, digits, spaces and hyphens')
            if not seeds:
                raise ValueError(f'"{name}" needs at least one seed expression')
        return contexts
