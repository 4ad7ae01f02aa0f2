"""The time of a cut: cold beside Node's reading of the file, through the daemon, and as sessions grow."""

import json
import subprocess
from collections.abc import Callable, Iterator
from pathlib import Path

from harness import Bench, Figure, Store, interleaved

SIZES = (4_000, 40_000)
NODE_READS = "for (const line of fs.readFileSync(process.argv[1], 'utf8').split('\\n')) if (line) JSON.parse(line)"


def node_read(file: Path) -> Callable[[], object]:
    return lambda: subprocess.run(["node", "--eval", NODE_READS, file], check=True)


def cold_cut(store: Store, file: Path) -> Callable[[], object]:
    def cut() -> None:
        if not store.pifold("cut", file).startswith("[Goal]"):
            raise RuntimeError(f"{file} got no summary")

    return cut


def warm_cut(store: Store, file: Path) -> Callable[[], object]:
    """What the extension asks for on /compact. The daemon keeps no summary, so each is rendered anew."""
    lines = file.read_bytes().splitlines()
    header, leaf = json.loads(lines[0]), json.loads(lines[-1])
    caller = {
        "id": header["id"],
        "file": str(file),
        "leaf": leaf["id"],
        "cwd": header["cwd"],
        "provider": "example",
        "autoCompact": True,
        "tools": ["fold_recall"],
    }
    # Indexing in the background would slow the other sides too.
    store.pifold("index", file)
    address = store.daemon()["socket"]

    def cut() -> None:
        answer = store.ask(address, {"decide": {"caller": caller, "trigger": "manual"}})
        if not any(made["isCut"] for made in answer["made"]):
            raise RuntimeError(f"the daemon did not cut {file}")

    return cut


def run(bench: Bench) -> Iterator[Figure]:
    for entries in SIZES:
        file = bench.session(entries=entries)
        with bench.store() as store:
            times = interleaved(cold_cut(store, file), node_read(file), warm_cut(store, file))
        cold, node, warm = (seconds * 1000 for seconds in times)
        yield Figure(f"Cold cut, {entries:,} entries", "ms", cold, "Node reading the file", node, at_most=0.6)
        yield Figure(f"Cut through the daemon, {entries:,} entries", "ms", warm, "a cold cut", cold, at_most=0.2)

    for kind, flags in (("", ()), (", every name new", ("--only-new-names",))):
        files = [bench.session(entries=entries, flags=flags) for entries in SIZES]
        with bench.store() as store:
            small, large = (seconds * 1000 for seconds in interleaved(*(cold_cut(store, file) for file in files)))
        yield Figure(f"Cold cut, {SIZES[1]:,} entries{kind}", "ms", large, f"{SIZES[0]:,} entries", small, at_most=12)
