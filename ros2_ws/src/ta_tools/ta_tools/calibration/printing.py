"""The marker as a page to print, in vector form and at true scale."""

from io import BytesIO

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from ta_core import marker

FORMATS = ("pdf", "svg")
PAGE = (279.0, 210.0)
"""Millimetres: what A4 and Letter have in common."""
_TOP = 14.0
_RULER = 200
_MM_PER_INCH = 25.4


def marker_page(form: str) -> bytes:
    figure = Figure(figsize=(PAGE[0] / _MM_PER_INCH, PAGE[1] / _MM_PER_INCH))
    page = figure.add_axes((0, 0, 1, 1), xlim=(0, PAGE[0]), ylim=(PAGE[1], 0))
    page.set_axis_off()
    white, (width, height) = marker.pattern(), 1000 * np.array(marker.SIZE)
    left, cell = (PAGE[0] - width) / 2, width / white.shape[1]
    outline = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
    cells = (left, _TOP) + cell * (np.argwhere(~white)[:, None, ::-1] + outline)
    # As one path, since a printer leaves hairlines between separate ones.
    page.add_patch(PathPatch(Path.make_compound_path_from_polys(cells), color="k", linewidth=0))
    ticks, line = np.arange(0, _RULER + 1, 10), _TOP + height + 14
    page.vlines(left + ticks, line - np.where(ticks % 50, 2, 4), line, "k", linewidth=0.5)
    page.hlines(line, left, left + _RULER, "k", linewidth=0.5)
    advice = f"Print at actual size: the ruler is {_RULER} mm. Glue it flat to something stiff."
    page.text(left, line + 6, advice, fontsize=9)
    content = BytesIO()
    figure.savefig(content, format=form)
    return content.getvalue()
