"""Household objects that are generated in code. A scene file names one as `household/mug`."""

from functools import cache

from ta_sim.household.development import DEVELOPMENT
from ta_sim.household.held_out import HELD_OUT
from ta_sim.household.thing import Thing
from ta_sim.meshes import Mesh

__all__ = ["DEVELOPMENT", "HELD_OUT", "PREFIX", "THINGS", "Thing", "household_mesh"]

PREFIX = "household/"
THINGS = {thing.name: thing for thing in (*DEVELOPMENT, *HELD_OUT)}


@cache
def household_mesh(name: str) -> Mesh:
    """In metres, about the centre of its bounding box."""
    return THINGS[name].make().scaled(0.001).centred()
