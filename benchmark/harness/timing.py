"""Timing that a busy machine affects equally on all sides."""

import statistics
import time
from collections.abc import Callable


def interleaved(*sides: Callable[[], object], rounds: int = 9) -> list[float]:
    """Each side's median time in seconds. They take turns, after a round to warm the caches."""
    times: list[list[float]] = [[] for _ in sides]
    for _ in range(rounds + 1):
        for side, taken in zip(sides, times, strict=True):
            start = time.perf_counter()
            side()
            taken.append(time.perf_counter() - start)
    return [statistics.median(taken[1:]) for taken in times]
