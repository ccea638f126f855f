"""Decides whether a model may be published."""

from venuedata.errors import UserError


class RefusedError(UserError):
    """The gate refused a model. The message says why."""
