"""Household objects that are generated in code. A scene file names one as `household/mug`."""

from functools import cache

from ta_core.household.development import DEVELOPMENT
from ta_core.household.held_out import HELD_OUT
from ta_core.household.thing import Thing
from ta_core.mesh import Mesh

__all__ = ["DEVELOPMENT", "HELD_OUT", "PREFIX", "THINGS", "Thing", "household_mesh"]

PREFIX = "household/"
THINGS = {thing.name: thing for thing in (*DEVELOPMENT, *HELD_OUT)}


@cache
def household_mesh(name: str) -> Mesh:
    """In metres, about the centre of its bounding box."""
    return THINGS[name].make().scaled(0.001).centred()
