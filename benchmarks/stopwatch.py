"""Runs a program, and writes its seconds and peak megabytes to the file descriptor given first.

A child's peak memory starts from its parent's, so this small process stands between it and the benchmark.
"""

import os
import sys
import time

if __name__ == "__main__":
    report, *command = sys.argv[1:]
    started = time.perf_counter()
    _, status, usage = os.wait4(os.posix_spawnp(command[0], command, os.environ), 0)
    unit = 2**20 if sys.platform == "darwin" else 2**10
    os.write(int(report), f"{time.perf_counter() - started} {usage.ru_maxrss / unit}".encode())
    sys.exit(os.waitstatus_to_exitcode(status))
