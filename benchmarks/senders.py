"""Sends events through one rule, by the bridge or by PySiddhi's `send`. Prints seconds and firings.

Each starts its own Java machine, so each needs its own process. Starting Java is not timed.
"""

import os
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl

from cep.bridge import compiled, run
from cep.jars import siddhi_jars
from cep.java import find_jvm

# PySiddhi cuts longs to 32 bits and takes no event time, so the rule counts time in minutes of its own.
RULE = """
define stream Reviews (time long, minute long, venue_id string, rating double);
from Reviews#window.externalTime(minute, 10080)
select venue_id, count() as reviews, avg(rating) as mean group by venue_id having reviews >= 8
insert into Signals;
"""


def reviews(count: int) -> pl.DataFrame:
    """The first rows are the same whatever the count."""
    draws = np.random.default_rng(0).random((count, 2))
    return pl.select(
        time=pl.int_range(count),
        minute=pl.int_range(count),
        venue_id=pl.format("v{}", pl.Series(draws[:, 0] * 5000).cast(pl.Int64)),
        rating=pl.Series(draws[:, 1] * 5).ceil(),
    )


def by_bridge(events: pl.DataFrame) -> tuple[float, int]:
    with compiled(RULE):
        started = time.perf_counter()
    fired = run(RULE, "Reviews", events, "Signals")
    return time.perf_counter() - started, fired.height


def by_pysiddhi(events: pl.DataFrame, sdk: Path) -> tuple[float, int]:
    # PySiddhi expects an SDK, which is a folder of jars named lib.
    (sdk / "lib").mkdir()
    for jar in siddhi_jars():
        (sdk / "lib" / jar.name).symlink_to(jar)
    os.environ.update(JAVA_HOME=str(find_jvm().parents[2]), SIDDHISDK_HOME=str(sdk))
    from PySiddhi.core.SiddhiManager import SiddhiManager
    from PySiddhi.core.stream.output.StreamCallback import StreamCallback
    from PySiddhi.DataTypes.DoubleType import DoubleType
    from PySiddhi.DataTypes.LongType import LongType

    fired = []

    class Collect(StreamCallback):
        def receive(self, received: list) -> None:
            fired.extend(received)

    manager, callback = SiddhiManager(), Collect()
    runtime = manager.createSiddhiAppRuntime(RULE)
    runtime.addCallback("Signals", callback)
    handler = runtime.getInputHandler("Reviews")
    runtime.start()
    started = time.perf_counter()
    for moment, minute, venue_id, rating in events.iter_rows():
        handler.send([LongType(moment), LongType(minute), venue_id, DoubleType(rating)])
    seconds = time.perf_counter() - started
    manager.shutdown()
    return seconds, len(fired)


if __name__ == "__main__":
    sent = reviews(int(sys.argv[2]))
    with tempfile.TemporaryDirectory() as folder:
        print(*(by_bridge(sent) if sys.argv[1] == "bridge" else by_pysiddhi(sent, Path(folder))), flush=True)
