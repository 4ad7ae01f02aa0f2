"""Generated sessions are played to the daemon turn by turn, and its cuts and prunes are written into them.

One pass over four times the entries should take about four times as long; folding each cut from the start would
take sixteen. The browser's time includes its own start.
"""

import json
import os
import subprocess
from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any

from harness import Bench, Figure, Store, interleaved

SHORT, LONG = 10_000, 40_000


def trigger(entry: dict[str, Any], following: dict[str, Any]) -> str | None:
    """The hook that fires after `entry`, if that ends a turn."""
    message = entry.get("message", {})
    if message.get("role") == "toolResult" and following.get("message", {}).get("role") != "toolResult":
        return "turn"
    return "runEnd" if message.get("stopReason") == "stop" else None


def compacted(store: Store, source: Path, file: Path) -> Path:
    """Writes the conversation in `source` to `file` as Pi would, with the entries that pifold drafts."""
    address = store.daemon()["socket"]
    header, *entries = map(json.loads, source.read_text().splitlines())
    caller = {"id": header["id"], "file": str(file), "cwd": header["cwd"], "leaf": None}
    caller |= {"provider": "example", "autoCompact": True, "tools": ["fold_recall"]}
    with file.open("w", buffering=1) as out:

        def append(entry: dict[str, Any]) -> None:
            print(json.dumps({**entry, "parentId": caller["leaf"]}), file=out)
            caller["leaf"] = entry["id"]

        print(json.dumps(header), file=out)
        for entry, following in pairwise([*entries, header]):
            append(entry)
            if moment := trigger(entry, following):
                answer = store.ask(address, {"decide": {"caller": caller, "trigger": moment}})
                for number, draft in enumerate(answer["drafts"]):
                    append({**draft, "id": f"{entry['id']}-{number}", "timestamp": entry["timestamp"]})
    return file


def show(page: Path) -> None:
    """Starts a browser, and has it draw `page`."""
    quiet = ["--disable-gpu", "--disable-background-networking", "--disable-component-update", "--no-first-run"]
    places = [f"--user-data-dir={page.parent / 'browser'}", f"--screenshot={page.with_suffix('.png')}"]
    as_root = ["--no-sandbox"] if os.geteuid() == 0 else []
    browser = os.environ.get("PIFOLD_TEST_BROWSER", "chromium")
    subprocess.run([browser, "--headless", *quiet, *places, *as_root, page], check=True, capture_output=True)


def run(bench: Bench) -> Iterator[Figure]:
    with bench.store(exclude=["**"]) as store:
        tiny, short, long = (
            compacted(store, bench.session(entries=entries), bench.scratch / f"compacted-{entries}.jsonl")
            for entries in (200, SHORT, LONG)
        )
        cuts = [store.pifold("replay", "--json", file).count('"kind":"cut"') for file in (short, long)]
        few, many = interleaved(*(partial(store.pifold, "replay", file) for file in (short, long)), rounds=3)
        what, peer = f"Replay of {LONG:,} entries with {cuts[1]} cuts", f"{SHORT:,} entries with {cuts[0]} cuts"
        yield Figure(what, "s", many, peer, few, at_most=6)

        reports = [partial(store.pifold, "report", file, "-o", file.with_suffix(".html")) for file in (tiny, long)]
        _, written = interleaved(*reports, rounds=1)
        yield Figure(f"Writing the report of {LONG:,} entries", "s", written, "their replay", many)

    pages = [file.with_suffix(".html") for file in (tiny, long)]
    small, large = interleaved(*(partial(show, page) for page in pages), rounds=3)
    yield Figure("Starting Chromium and drawing that report", "s", large, "a report of 200 entries", small)
    yield Figure(
        "The size of that report", "MB", pages[1].stat().st_size / 1e6, "its session", long.stat().st_size / 1e6
    )
