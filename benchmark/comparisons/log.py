"""The log beside plain zstd, as whole processes with a warm cache.

Intake is the store's alone, with no index: it hashes each line and syncs each frame, while `zstd -3` compresses each
file and syncs nothing. `pifold verify` reads that log, and `zstd -d | b3sum` reads zstd's output. pifold uses more
than one core for both.
"""

import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path

from harness import ROOT, Bench, Figure, interleaved

FILES, ENTRIES = 600, 200
LIVE_FILES = 40


def run(bench: Bench) -> Iterator[Figure]:
    subprocess.run(["cargo", "build", "--quiet", "--release", "--example", "take"], cwd=ROOT, check=True)
    store, packed = bench.scratch / "log-store", bench.scratch / "log.zst"

    def take(folder: Path, *flags: str) -> None:
        shutil.rmtree(store, ignore_errors=True)
        subprocess.run([bench.programs / "examples/take", folder, store, *flags], check=True)

    def compress(folder: Path) -> None:
        with packed.open("wb") as out:
            subprocess.run(["zstd", "-3", "-c", *sorted(folder.glob("*.jsonl"))], stdout=out, check=True)

    def size(what: str) -> Figure:
        ours = sum(segment.stat().st_size for segment in (store / "log").iterdir())
        return Figure(what, "MB", ours / 1e6, "zstd -3", packed.stat().st_size / 1e6, at_most=1.2)

    def verify() -> None:
        subprocess.run([bench.programs / "pifold", "verify", "--store", store], check=True, capture_output=True)

    def decompress_and_hash() -> None:
        pipeline = ["bash", "-o", "pipefail", "-c", 'zstd -d -c "$0" | b3sum', str(packed)]
        subprocess.run(pipeline, check=True, capture_output=True)

    sessions = bench.sessions(files=FILES, entries=ENTRIES)
    ours, theirs = interleaved(lambda: take(sessions), lambda: compress(sessions), rounds=5)
    yield Figure(f"Taking {FILES} sessions into the log", "s", ours, "zstd -3", theirs, at_most=2)
    yield size("The log's size")
    ours, theirs = interleaved(verify, decompress_and_hash)
    yield Figure("Verifying that log", "s", ours, "zstd -d | b3sum", theirs, at_most=1.5)

    live = bench.sessions(files=LIVE_FILES, entries=ENTRIES)
    take(live, "--line-by-line")
    compress(live)
    yield size(f"The log's size, after {LIVE_FILES} sessions came line by line and were repacked")
