"""Indexing and searching a heavy user's generated sessions, with a warm cache.

pifold's first index is the whole of `pifold index`: it reads, hashes, compresses, parses and indexes the files, on
all cores. SQLite FTS5 gets the same text ready in a table, and loads it with one statement, on one core, with its
Porter tokenizer. A search is the whole `pifold search --keyword` process with the daemon running, beside
`rg --fixed-strings --count` on all cores. Memory is the daemon's peak resident size, mapped files included. The
indexing times are medians of three rounds.
"""

import re
import sqlite3
import subprocess
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from pathlib import Path

from harness import Bench, Figure, Store, corpus, interleaved, medians, process

INDEX_ROUNDS = 3


def index(bench: Bench, folder: Path) -> float:
    """The seconds that pifold takes, from an empty store."""
    with bench.store() as store:
        start = time.perf_counter()
        store.pifold("index", folder)
        return time.perf_counter() - start


def load_fts5(bench: Bench, folder: Path) -> float:
    """The seconds that FTS5 takes. It gets the text ready in a table, while pifold also has to parse the files."""
    with (
        tempfile.TemporaryDirectory(dir=bench.scratch) as scratch,
        closing(sqlite3.connect(f"{scratch}/db")) as db,
    ):
        db.execute("CREATE TABLE plain (text)")
        rows = ((text,) for file in folder.iterdir() for text in corpus.texts(file))
        db.executemany("INSERT INTO plain VALUES (?)", rows)
        db.execute("CREATE VIRTUAL TABLE entries USING fts5 (text, tokenize = 'porter unicode61')")
        db.commit()
        start = time.perf_counter()
        db.execute("INSERT INTO entries SELECT text FROM plain")
        db.commit()
        return time.perf_counter() - start


def queries(folder: Path) -> dict[str, list[str]]:
    """The best case for ripgrep, the worst for an index, and about as many words as a question has."""
    text = "\n".join(corpus.texts(folder / "0.jsonl"))
    common = Counter(re.findall(r"\b[a-z]{5,}\b", text)).most_common(200)
    return {
        "a commit's hash": re.findall(r"\b(?=\d*[a-f])(?=[a-f]*\d)[0-9a-f]{7,40}\b", text)[:1],
        "three of the commonest words": [word for word, _ in common[:3]],
        "ten words, from common to rare": [word for word, _ in common[::20]],
    }


def race(store: Store, folder: Path, words: list[str]) -> list[float]:
    """Both fail unless they find something."""
    ripgrep = [
        "rg",
        "--no-config",
        "--fixed-strings",
        "--count",
        *(f"--regexp={word}" for word in words),
        str(folder),
    ]
    return interleaved(
        lambda: store.pifold("search", "--keyword", *words),
        lambda: subprocess.run(ripgrep, check=True, capture_output=True),
        rounds=21,
    )


def run(bench: Bench) -> Iterator[Figure]:
    folder = corpus.heavy_use(bench)
    sides = (partial(side, bench, folder) for side in (index, load_fts5))
    ours, fts5 = medians(*sides, rounds=INDEX_ROUNDS, warm_ups=0)
    yield Figure(f"First index, {corpus.describe(folder)}", "s", ours, "SQLite FTS5", fts5, at_most=0.8)

    with bench.store() as store:
        store.pifold("index", folder)
        for kind, words in queries(folder).items():
            search, ripgrep = (seconds * 1000 for seconds in race(store, folder, words))
            yield Figure(
                f"Search for {kind}, whole process",
                "ms",
                search,
                "ripgrep",
                ripgrep,
                at_most=0.1,
            )
        peak = process.peak_memory_mb(store.daemon()["pid"])
        yield Figure("The daemon's peak memory, indexing and searching", "MB", peak, at_most=400)
