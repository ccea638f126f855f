"""The LSTM's tuned hyperparameters, which hold for every later run."""

import json
from collections.abc import Mapping

import sqlalchemy as sa

from venuerank.store.state import read_state, write_state

KEY = "tuned"


def read_tuned(connection: sa.Connection) -> dict[str, float] | None:
    stored = read_state(connection, KEY)
    return None if stored is None else json.loads(stored)["values"]


def write_tuned(connection: sa.Connection, values: Mapping[str, float]) -> None:
    write_state(connection, KEY, json.dumps({"values": dict(values)}))
