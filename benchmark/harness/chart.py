"""The chart: how many times better or worse than its peer pifold is, with the goal marked."""

from pathlib import Path

from .figure import Figure

MET, SHORT = "#2f855a", "#c53030"


def draw(figures: list[Figure], path: Path) -> None:
    import matplotlib.pyplot as plt

    shown = [figure for figure in figures if figure.theirs and figure.goal and figure.value]
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "pifold", "font.size": 9})
    page, axes = plt.subplots(figsize=(10, 0.42 * len(shown) + 1), layout="constrained")
    for row, figure in enumerate(shown):
        # Turned so that further right is always better.
        value, goal = (ratio ** (1 if figure.at_most is None else -1) for ratio in (figure.value, figure.goal or 1))
        axes.plot([goal, value], [row, row], color=MET if figure.is_met else SHORT, linewidth=3, solid_capstyle="butt")
        axes.plot(value, row, "o", color=MET if figure.is_met else SHORT)
        axes.plot(goal, row, "|", color="black", markersize=12)
    axes.set_yticks(range(len(shown)), [f"{figure.what}\nbeside {figure.peer}" for figure in shown])
    axes.set(xscale="log", ylim=(len(shown) - 0.5, -0.5))
    axes.set_xlabel("Times as good as the peer.  ● measured   | goal")
    axes.xaxis.set_major_formatter("{x:g}×")
    axes.axvline(1, color="grey", linewidth=0.8)
    axes.spines[["top", "right"]].set_visible(False)
    page.savefig(path, metadata={"Date": None})
    plt.close(page)
