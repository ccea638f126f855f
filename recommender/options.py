"""What the operator can set about training."""

from pydantic import Field

from venuedata.options import Options


class TrainingOptions(Options):
    """How the model is trained."""

    epochs: int = Field(default=20, ge=0)
    """The most passes that the LSTM makes over the visits; it stops sooner by itself. 0 leaves it out."""
    examples: int = Field(default=12_000, ge=100)
    """The most held-out queries of each kind that the blend learns from and the gate judges by."""
    refit_days: int = Field(default=7, ge=0)
    """A run builds on an earlier release's LSTM and blend until they are this many days old."""
