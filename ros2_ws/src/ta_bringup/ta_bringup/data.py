"""Finds the shipped robot profiles and scenes by name, or a user's own by path."""

from importlib import resources
from pathlib import Path


def robot_path(name_or_path: str | Path) -> Path:
    return _find("robot", name_or_path)


def scene_path(name_or_path: str | Path) -> Path:
    return _find("scene", name_or_path)


def _find(kind: str, name_or_path: str | Path) -> Path:
    folder = Path(str(resources.files("ta_bringup"))) / f"{kind}s"
    shipped = {path.stem: path for path in sorted(folder.glob("*.yaml"))}
    path = shipped.get(str(name_or_path), Path(name_or_path).expanduser())
    if not path.is_file():
        raise FileNotFoundError(
            f"no {kind} {str(name_or_path)!r}: give a file, or one of {', '.join(shipped)}"
        )
    return path.absolute()
