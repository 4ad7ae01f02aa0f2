"""What every comparison is built on. A comparison is a module with `def run(bench: Bench) -> Iterator[Figure]`."""

from .bench import ROOT, Bench, Store
from .figure import Figure
from .timing import interleaved, medians

__all__ = ["ROOT", "Bench", "Figure", "Store", "interleaved", "medians"]
