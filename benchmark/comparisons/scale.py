"""Time and memory at ten times the usual size, each beside the usual size in the same run.

A session of 100 MB and one of 1 GB are cut, as a whole process. Histories of 1 GB in 3,000 files and 10 GB in 30,000
are indexed by keyword into an empty store, once each, and then searched. Memory is the peak resident size for a cut,
mapped files included, and stands beside the session's size. For the daemon it is the most that `ps` saw. Without 20 GB
of free disk, the histories are left out.

The generator uses its sentences again and again. So over 10 GB, most of the query's time goes to reading and leaving
out some hundreds of entries that repeat its hits.
"""

import os
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from harness import Bench, Figure, interleaved

SESSION_ENTRIES = 33_000
HISTORY_FILES, HISTORY_ENTRIES = 3_000, 167
NEEDED_DISK_BYTES = 20e9
MAXRSS_UNIT_BYTES = 1 if os.uname().sysname == "Darwin" else 1024
# A child's peak starts from its parent's, so the parent must be a small, new process.
MEASURE = """
import resource, subprocess, sys, time
began = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(time.perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def cut(bench: Bench, session: Path) -> tuple[float, float]:
    """Seconds, and megabytes at the peak."""
    command: list[str | Path] = [sys.executable, "-c", MEASURE, bench.programs / "pifold", "cut", session]
    seconds, peak = map(float, subprocess.check_output(command).split())
    return seconds, peak * MAXRSS_UNIT_BYTES / 1e6


def index(bench: Bench, history: Path) -> tuple[float, float, float]:
    """Seconds to index, the daemon's megabytes at most, and milliseconds for a query."""
    with bench.store() as store, ThreadPoolExecutor() as pool:
        ask_size = ["ps", "-o", "rss=", "-p", str(store.daemon()["pid"])]
        began, most_kib = time.perf_counter(), 0
        indexing = pool.submit(store.pifold, "index", history)
        while not indexing.done():
            most_kib = max(most_kib, int(subprocess.check_output(ask_size)))
            time.sleep(0.25)
        indexing.result()
        seconds = time.perf_counter() - began
        [query] = interleaved(lambda: store.pifold("search", "--keyword", "expired session"))
    return seconds, most_kib * 1024 / 1e6, query * 1000


def run(bench: Bench) -> Iterator[Figure]:
    small, large = (bench.session(entries=SESSION_ENTRIES * times) for times in (1, 10))
    rounds = [(cut(bench, small), cut(bench, large)) for _ in range(3)]
    usual, tenfold = (min(side) for side in zip(*rounds, strict=True))
    megabytes = large.stat().st_size / 1e6
    large.unlink()
    yield Figure("Cutting a 1 GB session", "s", tenfold[0], "100 MB", usual[0], at_most=12)
    yield Figure("Memory to cut a 1 GB session", "MB", tenfold[1], "its size", megabytes, at_most=0.5)

    if shutil.disk_usage(bench.scratch).free < NEEDED_DISK_BYTES:
        return
    histories = [bench.sessions(entries=HISTORY_ENTRIES, files=HISTORY_FILES * times) for times in (1, 10)]
    one, ten = (index(bench, history) for history in histories)
    shutil.rmtree(histories[1])
    yield Figure("First index of 10 GB", "s", ten[0], "1 GB", one[0])
    yield Figure("The daemon's memory meanwhile", "MB", ten[1], "1 GB", one[1])
    yield Figure("A query over 10 GB", "ms", ten[2], "1 GB", one[2])
