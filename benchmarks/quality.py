"""Runs every shared task through the command line, with default settings, and prints it beside the peers."""

from benchmarks import quality_ranking, quality_ratings, quality_text
from benchmarks.figures import print_figures
from benchmarks.harness import arguments

if __name__ == "__main__":
    shared = arguments(__doc__).parse_args().shared
    parts = (quality_ranking, quality_ratings, quality_text)
    print_figures(shared, [figure for part in parts for figure in part.figures(shared)])
