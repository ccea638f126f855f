"""Prints each paper's figures beside ours, as Markdown."""

import sys
import time
from importlib import import_module

from benchmarks.harness import arguments
from recommender.papers.names import PAPERS
from venuerank.cli.terminal import log_to_stderr

parser = arguments(__doc__)
parser.add_argument("--paper", choices=PAPERS, action="append", help="run only this one; repeatable")
asked = parser.parse_args()
log_to_stderr()
for paper in asked.paper or PAPERS:
    started = time.perf_counter()
    print(f"## {paper}\n")
    for table in import_module(f"benchmarks.papers.{paper.replace('-', '_')}").tables(asked.shared):
        print(table, end="\n\n", flush=True)
    print(f"{paper} took {time.perf_counter() - started:.0f} s", file=sys.stderr)
