"""How far pruned results shrink, and what a turn with nothing to do costs the daemon."""

import json
import shutil
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from harness import Bench, Figure, Store, interleaved

SHORT_ENTRIES, LONG_ENTRIES = 400, 40_000
TURNS_A_ROUND = 20


class OpenSession:
    """A copy of a session that grows as it would in Pi."""

    def __init__(self, store: Store, original: Path, name: str) -> None:
        self.file = Path(shutil.copy(original, store.agent / f"{name}.jsonl"))
        self.socket: str = store.daemon()["socket"]
        self.leaf: str = json.loads(self.file.read_bytes().rsplit(b"\n", 2)[1])["id"]
        self.added = 0

    def append(self, entry: dict[str, Any]) -> None:
        self.added += 1
        place = {
            "id": f"added-{self.added}",
            "parentId": self.leaf,
            "timestamp": "2027-01-01T00:00:00.000Z",
        }
        self.leaf = place["id"]
        with self.file.open("a") as file:
            file.write(json.dumps({**entry, **place}) + "\n")

    def decide(self, trigger: str) -> Any:
        session = {
            "id": self.file.stem,
            "file": str(self.file),
            "leaf": self.leaf,
            "cwd": "/",
        }
        model = {
            "provider": "example",
            "window": 131_072,
            "autoCompact": True,
            "tools": ["fold_recall"],
        }
        return Store.ask(
            self.socket,
            {"decide": {"caller": {**session, **model}, "trigger": trigger}},
        )

    def idle_turns(self, count: int, output: str) -> None:
        for _ in range(count):
            call = {
                "type": "toolCall",
                "id": self.leaf,
                "name": "bash",
                "arguments": {"command": "date"},
            }
            result = {"role": "toolResult", "toolCallId": self.leaf, "content": output}
            self.append({"type": "message", "message": {"role": "assistant", "content": [call]}})
            self.append({"type": "message", "message": result})
            if self.decide("turn")["drafts"]:
                raise RuntimeError("the turn had something to do")


def shrinkage(bench: Bench) -> Figure:
    with bench.store() as store:
        session = OpenSession(store, bench.session(entries=2000), "pruned")
        entries = {entry["id"]: entry for entry in map(json.loads, session.file.read_bytes().splitlines())}
        session.append(
            {
                "type": "custom",
                "customType": "pifold",
                "data": {"command": {"name": "prune"}},
            }
        )
        edits = [draft for draft in session.decide("turn")["drafts"] if draft["type"] == "context_edit"]
    recaps = sum(len(edit["replacement"]["content"][0]["text"]) for edit in edits)
    originals = sum(len(entries[edit["targetId"]]["message"]["content"][0]["text"]) for edit in edits)
    what = f"The recaps of {len(edits)} pruned results"
    return Figure(what, "characters", recaps, "the results", originals, at_most=0.1)


def idle_turn(bench: Bench) -> Figure:
    with bench.store() as store:
        sizes = (LONG_ENTRIES, SHORT_ENTRIES)
        sessions = [OpenSession(store, bench.session(entries=size), str(size)) for size in sizes]
        store.pifold("index", *(session.file for session in sessions))
        for session in sessions:
            for draft in session.decide("manual")["drafts"]:
                session.append(draft)
            # With this much in the context, each turn looks for results to prune.
            session.idle_turns(40, "a line of output\n" * 70)
        rounds = [partial(session.idle_turns, TURNS_A_ROUND, "12:00") for session in sessions]
        long, short = (seconds * 1000 / TURNS_A_ROUND for seconds in interleaved(*rounds))
    what = f"A turn with nothing to do, at {LONG_ENTRIES:,} entries"
    return Figure(what, "ms", long, f"at {SHORT_ENTRIES} entries", short, at_most=1.5)


def run(bench: Bench) -> Iterator[Figure]:
    yield shrinkage(bench)
    yield idle_turn(bench)
