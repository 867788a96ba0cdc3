"""Reads a user's OBJ or STL file, and pictures to put on it."""

import io
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from ta_sim.meshes import Mesh, Picture, Surface

MAX_BYTES, MAX_FACES = 30_000_000, 200_000

_GREY = (0.7, 0.7, 0.7)
_PICTURE_SIZE = 1024


def read_mesh(path: Path) -> Mesh:
    """In the file's own units, and with no pieces. Raises ValueError, with one line."""
    import trimesh  # It takes half a second, which most scenes need not wait.

    kind = path.suffix.lower().removeprefix(".")
    if kind not in ("obj", "stl"):
        raise ValueError(f"{path.name} is neither an .obj nor an .stl file")
    content = io.BytesIO(_plain(_read(path), kind))
    try:
        beside = trimesh.resolvers.FilePathResolver(str(path))
        parts = trimesh.load_scene(content, kind, beside, process=False).dump()
        surfaces = tuple(_surface(p) for p in parts if len(getattr(p, "faces", ())))
        corners = [surface.vertices[surface.faces] for surface in surfaces]
    except Exception as error:  # trimesh has no error of its own for a broken file.
        raise ValueError(f"{path.name} is not a valid {kind.upper()} file") from error
    if not corners:
        raise ValueError(f"{path.name} holds no faces")
    if (faces := sum(map(len, corners))) > MAX_FACES:
        raise ValueError(f"{path.name} has {faces:,} faces; reduce them to {MAX_FACES:,}")
    if not all(np.isfinite(c).all() for c in corners):
        raise ValueError(f"{path.name} has a vertex that is not a number")
    spread = np.linalg.eigvalsh(np.cov(np.concatenate(corners).reshape(-1, 3).T))
    if spread[0] <= 1e-6 * spread[2]:
        raise ValueError(f"{path.name} is flat; a thing needs some thickness")
    return Mesh(surfaces)


def read_picture(path: Path) -> Picture:
    """Raises ValueError, with one line."""
    try:
        return _picture(Image.open(io.BytesIO(_read(path))))
    except (OSError, SyntaxError, Image.DecompressionBombError):
        raise ValueError(f"{path.name} is not a picture; use PNG or JPEG") from None


def _read(path: Path) -> bytes:
    if not path.is_file():
        raise ValueError(f"there is no file {path}")
    if path.stat().st_size > MAX_BYTES:
        raise ValueError(f"{path.name} is over {MAX_BYTES // 10**6} MB")
    try:
        return path.read_bytes()
    except OSError as error:
        raise ValueError(f"{path.name} cannot be read: {error.strerror}") from None


def _plain(content: bytes, kind: str) -> bytes:
    """Text as UTF-8 with no byte order mark. A binary STL file states its own length."""
    if kind == "stl" and len(content) == 84 + 50 * int.from_bytes(content[80:84], "little"):
        return content
    wide = content[:2] in (b"\xff\xfe", b"\xfe\xff")
    return content.decode("utf-16" if wide else "utf-8-sig", "replace").encode()


def _surface(part: Any) -> Surface:
    vertices, faces = np.array(part.vertices, float), np.array(part.faces)
    material, uv = getattr(part.visual, "material", None), getattr(part.visual, "uv", None)
    uv = None if uv is None else np.array(uv)[:, :2] * (1, -1) + (0, 1)
    picture = getattr(material, "image", None)
    # Where the file names no picture, trimesh makes up one of two pixels by two.
    if uv is not None and picture is not None and picture.size != (2, 2):
        return Surface(vertices, faces, _picture(picture), uv)
    red, green, blue = material.main_color[:3] / 255 if material and not picture else _GREY
    return Surface(vertices, faces, (red, green, blue), uv)


def _picture(image: Image.Image) -> Picture:
    image = image.convert("RGB")
    image.thumbnail((_PICTURE_SIZE, _PICTURE_SIZE))
    return np.asarray(image)
