import numpy as np
import pytest

from tests.facts import load
from venuerank.store.tuned import read_tuned, write_tuned


def stored(workspace):
    with workspace.store.reading() as connection:
        return read_tuned(connection)


def test_the_best_of_both_searches_and_the_values_in_use_is_kept(workspace, venuerank):
    random = np.random.default_rng(0)
    visits = [
        (user, (user + step + random.integers(2)) % 30, step) for user in range(100) for step in range(20)
    ]
    checkins = [
        {"user_id": f"u{user}", "venue_id": f"v{venue}", "time": f"2025-03-{step + 1:02}T12:00"}
        for user, venue, step in visits
    ]
    load(workspace, checkins=checkins)
    (workspace.home / "venuerank.toml").write_text("[training]\nepochs = 1")
    with workspace.store.writing() as connection:
        write_tuned(connection, {"learning_rate": 1e-9})
    _, *lines, _, verdict = venuerank("tune", "--budget", 2).out.splitlines()
    table = {name: list(map(float, cells)) for name, *cells in (line.rsplit(maxsplit=5) for line in lines)}
    assert list(table) == ["defaults", "in use", "Bald Eagle Search", "random search"]
    assert table["Bald Eagle Search"][0] <= table["defaults"][0] < table["in use"][0]
    best = min(table, key=lambda name: table[name][0])
    assert best in verdict
    assert list(stored(workspace).values()) == pytest.approx(table[best][1:], rel=0.01)


def test_with_too_little_data_nothing_is_stored(workspace, venuerank):
    assert venuerank("tune").out.startswith("Nothing to tune: too few")
    assert stored(workspace) is None
