"""Fits a scene that was drawn for one work area into another."""

from pathlib import Path

import numpy as np
from ta_core.documents import DocumentError
from ta_core.workspace import Workspace

from ta_sim.scenes.files import ObjectSpec, SceneSpec, load_scene, parse_scene

_SHRINKINGS = 8


def scene_for(path: Path | str, workspace: Workspace) -> SceneSpec:
    """A scene file, scaled to `workspace` if it says which one it was drawn for.

    Raises DocumentError, naming the file and the field.
    """
    spec = load_scene(path, workspace.table)
    if (drawn := spec.drawn_for) is None:
        return spec
    scale = workspace.scale / drawn.scale
    stretch = np.minimum(workspace.half_size / drawn.half_size, scale)
    # In a work area of another shape, the objects may have to be smaller still to fit.
    for size in np.linspace(scale, stretch.min(), _SHRINKINGS).round(4).tolist():
        objects = []
        for item in spec.objects:
            xy = workspace.centre + (item.position[:2] - drawn.centre) * stretch
            position = (*xy.round(6).tolist(), item.position[2] * size)
            objects.append(resized(item, size).model_dump() | {"position": position})
        try:
            return parse_scene({"objects": objects}, workspace.table)
        except DocumentError as error:
            fault = error
    raise DocumentError(f"{path}: does not fit this work area: {fault}")


def resized(item: ObjectSpec, scale: float) -> ObjectSpec:
    if item.mesh:
        return item.model_copy(update={"scale": item.scale * scale})
    size = tuple(round(scale * extent, 5) for extent in item.extents)
    return item if scale == 1 else item.model_copy(update={"size": size})
