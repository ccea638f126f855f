"""The error that is the user's to mend."""


class UserError(Exception):
    """A mistake in input, settings or set-up. Its message is one line that names the cause."""
