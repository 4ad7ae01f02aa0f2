"""The daemon watching the same generated sessions that the search is measured on.

The cut is of an open session of 4,000 entries, and its time is the median. inotify counts the files that are opened.
A new entry is timed from its append to the `pifold search` that finds it. The idle time spans two of the daemon's
periodic passes over all files, and begins once the digests for `why` and `stats` are made.
"""

import ctypes
import json
import os
import statistics
import struct
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from harness import Bench, Figure, Store, corpus, process
from harness.hook import daemon_cut

IN_OPEN = 0x20
# Long enough for two of the passes that the daemon makes over all files.
IDLE_SECS = 130
# Long enough for the daemon to have looked at each digest once.
SETTLE_SECS = 50


@contextmanager
def opened_in(folder: Path) -> Iterator[set[bytes]]:
    """The names of the files that any process opens meanwhile, as the kernel reports them."""
    libc, names = ctypes.CDLL(None), set[bytes]()
    with open(libc.inotify_init1(os.O_NONBLOCK), "rb", buffering=0) as events:
        if libc.inotify_add_watch(events.fileno(), bytes(folder), IN_OPEN) < 0:
            raise OSError(f"cannot watch {folder}")
        yield names
        while data := events.read(1 << 20):
            while data:
                (length,) = struct.unpack_from("I", data, 12)
                names.add(data[16 : 16 + length].rstrip(b"\0"))
                data = data[16 + length :]
    names.discard(b"")


def median_ms(cut: Callable[[], object], goes_on: Callable[[int], bool]) -> float:
    times: list[float] = []
    while goes_on(len(times)):
        start = time.perf_counter()
        cut()
        times.append(time.perf_counter() - start)
        time.sleep(0.1)
    return statistics.median(times) * 1000


def seconds_until_found(store: Store, file: Path, word: str) -> float:
    entry = {
        "type": "message",
        "id": word,
        "message": {"role": "user", "content": word},
    }
    start = time.perf_counter()
    with file.open("a") as session:
        session.write(json.dumps(entry) + "\n")
    while time.perf_counter() < start + 120:
        with suppress(subprocess.CalledProcessError):
            store.pifold("search", "--keyword", word)
            break
        time.sleep(0.02)
    return time.perf_counter() - start


def run(bench: Bench) -> Iterator[Figure]:
    folder, long_session = corpus.heavy_use(bench), bench.session(entries=4000)
    with bench.store(roots=[str(folder)]) as store:
        live = store.agent / "sessions/live.jsonl"
        live.parent.mkdir()
        live.write_text(json.dumps({"type": "session", "version": 3, "id": "live", "cwd": "/"}) + "\n")

        with opened_in(folder) as at_first:
            cut, address = daemon_cut(store, long_session), store.daemon()["socket"]
            cut()
            during = median_ms(
                cut,
                lambda _: not store.ask(address, {"status": "store"})["index"]["complete"],
            )
        after = median_ms(cut, lambda count: count < 50)
        yield Figure("A cut during the first scan", "ms", during, "after it", after, at_most=1.5)

        store.pifold("stop")
        with opened_in(folder) as again:
            store.pifold("index")
        yield Figure(
            "Session files that a restart opens",
            "files",
            len(again),
            "first start",
            len(at_first),
            at_most=0,
        )

        slowest = max(seconds_until_found(store, live, f"zebra{number}") for number in range(20))
        yield Figure("Until a new entry is found, the slowest of 20", "s", slowest, at_most=2)

        pid = store.daemon()["pid"]
        store.pifold("stats")
        time.sleep(SETTLE_SECS)
        before = process.cpu_seconds(pid)
        time.sleep(IDLE_SECS)
        share = (process.cpu_seconds(pid) - before) / IDLE_SECS * 100
        yield Figure("An idle daemon's CPU", "% of a core", share, at_most=0.1)
