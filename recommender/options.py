"""What the operator can set about training."""

from venuedata.options import Options


class TrainingOptions(Options):
    """How the model is trained."""
