"""Saves the array fields of several dataclasses in one safetensors file."""

from collections.abc import Mapping
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import load_file, save

from venuedata.errors import UserError

FORMAT = 1


def save_arrays(path: Path, parts: Mapping[str, Any]) -> None:
    arrays = {
        f"{name}.{field.name}": np.ascontiguousarray(value)
        for name, part in parts.items()
        for field in fields(part)
        if isinstance(value := getattr(part, field.name), np.ndarray)
    }
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(save({"format": np.array([FORMAT]), **arrays}))


def load_arrays(path: Path) -> dict[str, dict[str, Any]]:
    """Each part's arrays, by field."""
    arrays = load_file(path)
    if arrays.pop("format")[0] != FORMAT:
        raise UserError(
            f"{path} was saved by another version of venuerank; `venuerank run` makes a new model."
        )
    parts: dict[str, dict[str, Any]] = {}
    for key, array in arrays.items():
        name, _, field = key.partition(".")
        parts.setdefault(name, {})[field] = array
    return parts
