"""Learning curves: kept as JSON beside a run's checkpoint, and drawn as a picture."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from ta_core.documents import write_safely

Curve = Sequence[Sequence[float]]
"""Points (x, y)."""
Panel = Mapping[str, Sequence[Curve]]
"""For each label, one curve a seed."""
VERSION = 1


class Curves:
    """Owns `curves.json` and `curves.png` in a run's folder. A resumed run goes on with them."""

    def __init__(self, folder: Path) -> None:
        self._file = folder / "curves.json"
        self.points: dict[str, list[list[float]]] = {}
        if self._file.exists():
            self.points = json.loads(self._file.read_text())["curves"]

    @property
    def latest(self) -> dict[str, float]:
        return {name: curve[-1][1] for name, curve in self.points.items()}

    def add(self, x: float, values: Mapping[str, float]) -> None:
        """Points at or beyond `x`, left by a run that stopped after its checkpoint, are dropped."""
        for name, value in values.items():
            earlier = [point for point in self.points.get(name, []) if point[0] < x]
            self.points[name] = [*earlier, [x, float(value)]]
        text = json.dumps({"version": VERSION, "curves": self.points}) + "\n"
        write_safely(self._file, text.encode())

    def draw(self) -> None:
        if self.points:
            panels = {name: {"": [curve]} for name, curve in self.points.items()}
            draw_curves(self._file.with_suffix(".png"), panels, "minutes of one core")


def draw_curves(path: Path, panels: Mapping[str, Panel], x_label: str, columns: int = 3) -> None:
    """One plot for each title. Several seeds show as their mean, with a band from least to most."""
    from matplotlib.figure import Figure  # Slow to import, and no node draws.

    columns = min(columns, len(panels))
    rows = -(-len(panels) // columns)
    figure = Figure(figsize=(4.2 * columns, 3.2 * rows), layout="constrained")
    for place, (title, panel) in enumerate(panels.items(), 1):
        axes = figure.add_subplot(rows, columns, place, title=title, xlabel=x_label)
        for label, seeds in panel.items():
            x = np.array(seeds[0])[:, 0]
            y = np.array([np.interp(x, *np.transpose(curve)) for curve in seeds])
            (line,) = axes.plot(x, y.mean(0), label=label)
            axes.fill_between(x, y.min(0), y.max(0), color=line.get_color(), alpha=0.2, lw=0)
        axes.grid(alpha=0.3)
        if any(panel):
            axes.legend(fontsize="small", ncols=3, loc="upper center", bbox_to_anchor=(0.5, -0.25))
    figure.savefig(path, dpi=80)
