"""What a simulated world starts with: scene files, and random scenes. None of it needs MuJoCo."""

from ta_sim.scenes.files import (
    MAX_OBJECTS,
    TABLE,
    ObjectSpec,
    SceneSpec,
    load_scene,
    parse_scene,
)
from ta_sim.scenes.household import household_scene
from ta_sim.scenes.mesh_objects import MeshObject
from ta_sim.scenes.scaling import scene_for
from ta_sim.scenes.solids import MIXED, capacity, random_scene

__all__ = [
    "MAX_OBJECTS",
    "MIXED",
    "TABLE",
    "MeshObject",
    "ObjectSpec",
    "SceneSpec",
    "capacity",
    "household_scene",
    "load_scene",
    "parse_scene",
    "random_scene",
    "scene_for",
]
