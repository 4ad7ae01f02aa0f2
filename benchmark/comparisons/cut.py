"""The sessions are generated, with entries of 2 to 3 KB, and the budgets are the defaults.

A cold cut is the whole `pifold cut FILE` process. Its peer is a Node process that only reads the file and
calls `JSON.parse` on each line. A cut through the daemon is the request that `/compact` sends, timed from
connecting to the parsed reply, for a session that the daemon has read; the summary is rendered anew each time.
A handoff is timed likewise.
"""

import subprocess
from collections.abc import Callable, Iterator
from pathlib import Path

from harness import Bench, Figure, Store, interleaved
from harness.hook import daemon_cut, daemon_handoff

SIZES = (4_000, 40_000)
COLD_GOALS = {4_000: 0.6, 40_000: 0.35}
NODE_READS = "for (const line of fs.readFileSync(process.argv[1], 'utf8').split('\\n')) if (line) JSON.parse(line)"


def node_read(file: Path) -> Callable[[], object]:
    return lambda: subprocess.run(["node", "--eval", NODE_READS, file], check=True)


def cold_cut(store: Store, file: Path) -> Callable[[], object]:
    def cut() -> None:
        if not store.pifold("cut", file).startswith("[Goal]"):
            raise RuntimeError(f"{file} got no summary")

    return cut


def run(bench: Bench) -> Iterator[Figure]:
    for entries in SIZES:
        file = bench.session(entries=entries)
        with bench.store() as store:
            # Indexing in the background would slow every side.
            store.pifold("index", file)
            times = interleaved(
                cold_cut(store, file), node_read(file), daemon_cut(store, file), daemon_handoff(store, file)
            )
        cold, node, warm, handoff = (seconds * 1000 for seconds in times)
        yield Figure(
            f"Cold cut, {entries:,} entries",
            "ms",
            cold,
            "Node reading the file",
            node,
            at_most=COLD_GOALS[entries],
        )
        yield Figure(
            f"Cut through the daemon, {entries:,} entries",
            "ms",
            warm,
            "a cold cut",
            cold,
            at_most=0.2,
        )
        yield Figure(
            f"Handoff through the daemon, {entries:,} entries",
            "ms",
            handoff,
            "a cold cut",
            cold,
            at_most=1,
        )

    for kind, flags in (("", ()), (", every name new", ("--only-new-names",))):
        files = [bench.session(entries=entries, flags=flags) for entries in SIZES]
        with bench.store() as store:
            small, large = (seconds * 1000 for seconds in interleaved(*(cold_cut(store, file) for file in files)))
        yield Figure(
            f"Cold cut, {SIZES[1]:,} entries{kind}",
            "ms",
            large,
            f"{SIZES[0]:,} entries",
            small,
            at_most=12,
        )
