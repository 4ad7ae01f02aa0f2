"""Timing that a busy machine affects equally on all sides."""

import statistics
import time
from collections.abc import Callable
from functools import partial


def interleaved(*sides: Callable[[], object], rounds: int = 9) -> list[float]:
    """Each side's median time in seconds. They take turns, after a round to warm the caches."""
    return medians(*(partial(seconds, side) for side in sides), rounds=rounds)


def medians(*sides: Callable[[], float], rounds: int, warm_ups: int = 1) -> list[float]:
    """Likewise for sides that time themselves, so as to leave out their set-up."""
    taken = [[side() for side in sides] for _ in range(warm_ups + rounds)]
    return [statistics.median(times) for times in zip(*taken[warm_ups:], strict=True)]


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start
