"""The base of each engine's options, which the settings file fills."""

from pydantic import BaseModel, ConfigDict


class Options(BaseModel):
    """Immutable and strict about names. A field's docstring becomes its comment in `venuerank.toml`."""

    model_config = ConfigDict(extra="forbid", frozen=True, use_attribute_docstrings=True, allow_inf_nan=False)
