"""The files of a saved model: arrays, and a JSON manifest that carries the format's version."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file, save

from venuedata.errors import UserError

Arrays = dict[str, NDArray[Any]]

FORMAT = 1
MANIFEST = "model.json"


def write_arrays(stem: Path, arrays: Mapping[str, NDArray[Any]]) -> None:
    contiguous = {name: np.require(array, requirements="C") for name, array in arrays.items()}
    stem.with_suffix(".safetensors").write_bytes(save(contiguous))


def read_arrays(stem: Path) -> Arrays:
    return load_file(stem.with_suffix(".safetensors"))


def write_manifest(folder: Path, manifest: Mapping[str, Any]) -> None:
    (folder / MANIFEST).write_text(json.dumps({"format": FORMAT, **manifest}, indent=1), "utf-8")


def read_manifest(folder: Path) -> dict[str, Any]:
    manifest = json.loads((folder / MANIFEST).read_text("utf-8"))
    if manifest["format"] > FORMAT:
        raise UserError(
            f"The model in {folder} has format {manifest['format']}, from a newer venuerank; "
            f"this version reads format {FORMAT}. Upgrade venuerank."
        )
    return manifest
