"""Fills the blanks of a Markdown table with measured figures."""

from collections.abc import Callable, Mapping, Sequence
from statistics import fmean, median
from string import Formatter

Figures = Mapping[str, Sequence[float]]
"""By `step.key`, one value for each seed."""

MISSING = "n/a"
_STATISTICS: dict[str, Callable[[Sequence[float]], float]] = {
    "": fmean,
    "median": median,
    "max": max,
}


def fill(table: str, figures: Figures) -> str:
    """A blank that no step measured becomes MISSING.

    | Blank | Over the seeds |
    |---|---|
    | `{step.key}` | The total of a count |
    | `{step.key:of trials}` | A share of `step.trials`, as "83 of 96" |
    | `{step.key:.2f}` | The mean, in that format |
    | `{step.key:median .2f}`, `max .2f` | That statistic |
    | `{step.key:range .2f}` | The mean, and then the least and the most |
    """
    return "".join(
        text + (_cell(figures, key, spec or "") if key else "")
        for text, key, spec, _ in Formatter().parse(table)
    )


def _cell(figures: Figures, key: str, spec: str) -> str:
    if not (values := figures.get(key)):
        return MISSING
    if not spec:
        return f"{sum(values):,.0f}"
    kind, _, form = spec.rpartition(" ")
    if kind == "of":
        step = key.partition(".")[0]
        counts = figures[f"{step}.{form}"]
        hits = sum(share * count for share, count in zip(values, counts, strict=True))
        return f"{hits:,.0f} of {sum(counts):,.0f}"
    if kind == "range":
        return f"{fmean(values):{form}} ({min(values):{form}} to {max(values):{form}})"
    return f"{_STATISTICS[kind](values):{form}}"
