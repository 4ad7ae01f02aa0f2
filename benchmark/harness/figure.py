"""One row of the table."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Figure:
    """pifold's measure beside a peer's, from one run. The goal bounds their ratio or, with no peer, the measure."""

    what: str
    unit: str
    ours: float
    peer: str = ""
    theirs: float | None = None
    at_most: float | None = None
    at_least: float | None = None

    @property
    def value(self) -> float:
        return self.ours if self.theirs is None else self.ours / self.theirs

    @property
    def is_met(self) -> bool:
        too_high = self.at_most is not None and self.value > self.at_most
        too_low = self.at_least is not None and self.value < self.at_least
        return not (too_high or too_low)
