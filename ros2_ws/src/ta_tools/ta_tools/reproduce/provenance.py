"""Which commit the running code is. The build reads this too, so it imports no other package."""

import re
import subprocess
from pathlib import Path

UNKNOWN = "unknown"
_HERE = Path(__file__).resolve().parent


def commit(folder: Path = _HERE) -> str:
    """The full hash, with `-dirty` after it if the sources differ from it, or else UNKNOWN.

    `folder` holds the file COMMIT, which `git archive` and the build fill in.
    """
    # A copy may lie inside a checkout that it is no part of, and whose commit is not its own.
    if _git(folder, "ls-files", "COMMIT"):
        head = _git(folder, "describe", "--always", "--abbrev=40", "--exclude=*", "--dirty")
        added = _git(folder, "ls-files", "--others", "--exclude-standard", ":/ros2_ws/src")
        stamp = f"{head.removesuffix('-dirty')}-dirty" if added else head
    else:
        stamp = (folder / "COMMIT").read_text().strip()
    return stamp if re.fullmatch(r"[0-9a-f]{40}(-dirty)?", stamp) else UNKNOWN


def _git(folder: Path, *words: str) -> str:
    """Empty where there is no git, or no repository."""
    try:
        done = subprocess.run(["git", *words], cwd=folder, capture_output=True, text=True)
    except FileNotFoundError:
        return ""
    return done.stdout.strip()
