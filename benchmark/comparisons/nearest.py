"""The ten nearest of 200,000 vectors of 384 dimensions, in 1,000 clusters of uneven size, on one thread.

Recall is against exact search in 32-bit floats. hnswlib has the same M and efConstruction, and the least ef at
which it reaches pifold's recall.
"""

import json
import subprocess
import sys
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import hnswlib
import numpy as np
from harness import ROOT, Bench, Figure, interleaved

VECTORS, QUERIES, CLUSTERS, DIMENSIONS = 200_000, 500, 1000, 384
BEAMS = (10, 16, 24, 32, 48, 64, 96, 128, 192, 256)


def clustered(count: int) -> Any:
    """Like embeddings, they vary much more along some directions than along others."""
    random = np.random.default_rng(1)
    spectrum = (np.arange(DIMENSIONS) + 8.0) ** -0.5
    axes = spectrum[:, None] * np.linalg.qr(random.standard_normal((DIMENSIONS, DIMENSIONS)))[0]
    centres = random.standard_normal((CLUSTERS, DIMENSIONS), dtype=np.float32)
    sizes = random.lognormal(size=CLUSTERS)
    vectors = centres[random.choice(CLUSTERS, count, p=sizes / sizes.sum())]
    vectors += random.standard_normal(vectors.shape, dtype=np.float32)
    vectors = vectors @ axes.astype(np.float32)
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


class Ours:
    """`crates/search/examples/nearest.rs`, with the index loaded."""

    def __init__(self, program: Path, folder: Path) -> None:
        command: list[str | Path] = [program, folder, str(DIMENSIONS)]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        self.ready_seconds: float = self.reply()["seconds"]

    def reply(self) -> Any:
        assert self.process.stdout
        return json.loads(self.process.stdout.readline())

    def search(self) -> Any:
        print(file=self.process.stdin, flush=True)
        return self.reply()["found"]

    def end(self) -> None:
        self.process.communicate()


def build(program: Path, folder: Path) -> tuple[float, float]:
    """The seconds that it takes to index the vectors, and the most memory that this needs, in MB."""
    # A child's peak starts from its parent's, so it is measured from a small parent of its own.
    measure = "import resource as r, subprocess as s, sys; s.run(sys.argv[1:]); print(r.getrusage(-1).ru_maxrss)"
    command: list[str | Path] = [sys.executable, "-c", measure, program, folder, str(DIMENSIONS)]
    ready, peak = subprocess.check_output(command, input="", text=True).splitlines()
    return json.loads(ready)["seconds"], int(peak) * (1 if sys.platform == "darwin" else 1024) / 1e6


def run(bench: Bench) -> Iterator[Figure]:
    subprocess.run(["cargo", "build", "--locked", "--release", "--example", "nearest"], cwd=ROOT, check=True)
    yield from compare(bench.programs / "examples/nearest", bench.scratch)


def compare(program: Path, folder: Path) -> Iterator[Figure]:
    queries, vectors = np.split(clustered(QUERIES + VECTORS), [QUERIES])
    queries.tofile(folder / "queries")
    vectors.tofile(folder / "vectors")
    exact = [set(np.argpartition(-cosines, 10)[:10].tolist()) for cosines in queries @ vectors.T]

    def recall(found: Any) -> float:
        return sum(len(true.intersection(each)) for true, each in zip(exact, found, strict=True)) / (10 * QUERIES)

    build_seconds, memory = build(program, folder)
    ours = Ours(program, folder)
    our_recall = recall(ours.search())

    start = time.perf_counter()
    peer = hnswlib.Index("ip", DIMENSIONS)
    peer.init_index(VECTORS, M=16, ef_construction=100)
    peer.add_items(vectors, num_threads=1)
    peer_build_seconds = time.perf_counter() - start
    search = partial(peer.knn_query, queries, k=10, num_threads=1)
    for beam in BEAMS:
        peer.set_ef(beam)
        if (peer_recall := recall(search()[0].tolist())) >= our_recall:
            break
    our_time, peer_time = (seconds * 1e6 / QUERIES for seconds in interleaved(ours.search, search))
    ours.end()

    name = f"hnswlib (ef {beam}, recall {peer_recall:.3f})"
    yield Figure("Recall@10 over 200,000 vectors", "", our_recall, at_least=0.97)
    yield Figure("A query", "µs", our_time, name, peer_time, at_most=2)
    yield Figure("Building the index", "s", build_seconds, "hnswlib", peer_build_seconds)
    yield Figure("Peak memory while building it", "MB", memory, at_most=1000)
    yield Figure("Loading it again, with checksums", "s", ours.ready_seconds)
