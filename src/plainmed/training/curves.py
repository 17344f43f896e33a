"""Draws what a run recorded at each step, one panel for each measure."""

import math
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

_COLUMNS = 4
_MEANS = 12  # batches differ so much in length that single steps hide the trend


def plot_history(history: list[dict[str, float]], path: Path) -> None:
    names = sorted({name for row in history for name in row} - {"step"})
    rows, columns = math.ceil(len(names) / _COLUMNS), min(len(names), _COLUMNS)
    figure = Figure(figsize=(2.6 * columns, 2.2 * rows), layout="tight")
    for place, name in enumerate(names, 1):
        points = np.array([(row["step"], row[name]) for row in history if name in row])
        means = np.array([part.mean(0) for part in np.array_split(points, min(_MEANS, len(points)))])
        axes = figure.add_subplot(rows, columns, place, title=name, xlabel="step")
        axes.plot(*points.T, color="tab:blue", alpha=0.25, linewidth=0.6)
        axes.plot(*means.T, ".-", color="tab:blue")
    figure.savefig(path)
