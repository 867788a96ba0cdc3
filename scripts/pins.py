"""Prints dependency groups of pyproject.toml as a requirements file, which any pip can read."""

import sys
import tomllib
from pathlib import Path

ROOT = Path(__file__).parents[1]
GROUPS = tomllib.loads((ROOT / "pyproject.toml").read_text())["dependency-groups"]


def pins(*groups: str) -> list[str]:
    """Such as "mink==1.3.0", with those of the groups that they include."""
    entries = [entry for group in groups for entry in GROUPS[group]]
    return [pin for e in entries for pin in ([e] if isinstance(e, str) else pins(*e.values()))]


if __name__ == "__main__":
    print(*pins(*sys.argv[1:]), sep="\n")
