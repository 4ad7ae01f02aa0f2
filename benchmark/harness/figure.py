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

    @property
    def goal(self) -> float | None:
        return self.at_least if self.at_most is None else self.at_most

    def cells(self) -> tuple[str, ...]:
        """What, pifold's measure, the peer's, their ratio, and the goal."""
        has_peer = self.theirs is not None
        bound = "" if self.goal is None else f"{'≥' if self.at_most is None else '≤'} {number(self.goal)}"
        return (
            self.what,
            f"{number(self.ours)} {self.unit}".strip(),
            f"{self.peer}: {number(self.theirs or 0)} {self.unit}".strip() if has_peer else "",
            number(self.value) if has_peer else "",
            bound if self.is_met else f"{bound}, **short**",
        )


def number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"
