"""Every table of the store, gathered from the modules that define them."""

import importlib
import pkgutil

import sqlalchemy as sa

from venuerank import store
from venuerank.store.schema import metadata


def all_tables() -> sa.MetaData:
    for module in pkgutil.iter_modules(store.__path__):
        importlib.import_module(f"{store.__name__}.{module.name}")
    return metadata
