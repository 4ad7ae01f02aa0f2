"""A seeded session works on one file, and `pifold simulate` plays it. Ten times the turns should take about ten times
as long. The turns are small, so the longer session has thousands of them in its context at once, and it has cuts where
the shorter has few or none. A decision that looked at the whole context in each turn would take forty times as long.

The edits follow one read of the whole file. The mixed session also reads parts of it, runs its tests, and has a prompt
every twenty turns.
"""

import json
import random
from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path
from typing import Any

from harness import Bench, Figure, interleaved

SHORT, LONG = 500, 5000
PATH = "src/rates.ts"
LINES = 300
START = datetime(2026, 1, 5, 9, tzinfo=UTC)


class Session:
    """A conversation about one file, whose text it keeps true."""

    def __init__(self) -> None:
        self.random = random.Random(1)
        self.lines = [self.line(number) for number in range(LINES)]
        self.entries: list[dict[str, Any]] = []
        self.say("user", f"Bring the rates in {PATH} up to date, one at a time.")
        self.call("read", {"path": PATH}, "\n".join(self.lines))

    def line(self, number: int) -> str:
        return f"export const rateOfZone{number} = {self.random.randrange(10_000)};"

    def add(self, message: dict[str, Any]) -> None:
        count = len(self.entries)
        time = (START + timedelta(seconds=count)).isoformat()
        ids = {"id": str(count), "parentId": str(count - 1) if count else None}
        self.entries.append({"type": "message", **ids, "timestamp": time, "message": message})

    def say(self, role: str, text: str, **fields: object) -> None:
        self.add({"role": role, "content": [{"type": "text", "text": text}], **fields})

    def call(self, tool: str, arguments: dict[str, Any], result: str) -> None:
        call = {"type": "toolCall", "id": f"call{len(self.entries)}", "name": tool, "arguments": arguments}
        self.add({"role": "assistant", "content": [call], "stopReason": "toolUse"})
        self.say("toolResult", result, toolCallId=call["id"], toolName=tool)

    def edit(self) -> None:
        number = self.random.randrange(LINES)
        change = {"oldText": self.lines[number], "newText": self.line(number)}
        self.lines[number] = change["newText"]
        self.call("edit", {"path": PATH, "edits": [change]}, f"Successfully replaced 1 block(s) in {PATH}.")

    def read(self, most_lines: int = 5) -> None:
        start, count = self.random.randrange(LINES - most_lines), self.random.randint(1, most_lines)
        part = {"path": PATH, "offset": start + 1, "limit": count}
        self.call("read", part, "\n".join(self.lines[start : start + count]))

    def test(self) -> None:
        passed = (f"ok {number} - zone {number} has a rate ({self.random.randrange(90)} ms)" for number in range(50))
        self.call("bash", {"command": "npm test"}, "\n".join(passed))

    def prompt(self) -> None:
        self.say("assistant", f"The rates are right up to zone {self.random.randrange(LINES)}.", stopReason="stop")
        self.say("user", f"Go on, and check rateOfZone{self.random.randrange(LINES)} against the price list too.")

    def mixed(self) -> None:
        turns: list[Callable[[], None]] = [self.edit, partial(self.read, 60), self.test, self.prompt]
        self.random.choices(turns, weights=[85, 8, 2, 5])[0]()


def written(file: Path, turn: Callable[[Session], None], turns: int) -> Path:
    session = Session()
    for _ in range(turns):
        turn(session)
    header = {"type": "session", "version": 3, "id": file.stem, "timestamp": START.isoformat(), "cwd": "/shop"}
    file.write_text("".join(json.dumps(line) + "\n" for line in [header, *session.entries]))
    return file


KINDS: dict[str, Callable[[Session], None]] = {
    "edits": Session.edit,
    "reads": Session.read,
    "mixed turns": Session.mixed,
}


def run(bench: Bench) -> Iterator[Figure]:
    with bench.store() as store:
        for kind, turn in KINDS.items():
            files = [written(bench.scratch / f"{kind}-{turns}.jsonl", turn, turns) for turns in (SHORT, LONG)]
            cuts = [json.loads(store.pifold("simulate", "--json", file))["simulated"]["cuts"] for file in files]
            few, many = interleaved(*(partial(store.pifold, "simulate", file) for file in files))
            what, peer = f"Simulating {LONG:,} {kind} of one file, with {cuts[1]} cuts", f"{SHORT}, with {cuts[0]}"
            yield Figure(what, "ms", many * 1000, peer, few * 1000, at_most=12)
