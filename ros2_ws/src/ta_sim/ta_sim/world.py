"""Builds the MuJoCo model of a robot, its table, its camera and the objects."""

import mujoco
import numpy as np
from ta_core.fingers import Fingers
from ta_core.profile import Profile
from ta_core.scene import Scene
from ta_core.urdf import robot_spec
from ta_core.workspace import Workspace

from ta_sim.bodies import add_object
from ta_sim.room import add_room
from ta_sim.scenes import TABLE
from ta_sim.sensor import add_sensor
from ta_sim.servos import add_servos

TIMESTEP = 0.001

_FRICTION = 0.5
_PAD_FRICTION = 1.0
_TWISTING_FRICTION = 0.004
_ROLLING_FRICTION = 0.001
"""In metres: the torque that resists rolling, over the load."""
_CONTACT_TIME = 0.006


def build_tabletop(scene: Scene) -> mujoco.MjSpec:
    """The same table and objects, with no robot and no camera."""
    spec = mujoco.MjSpec()
    add_room(spec)
    for item in scene:
        add_object(spec, item)
    _set_physics(spec)
    return spec


def build_world(profile: Profile, scene: Scene) -> mujoco.MjSpec:
    spec = robot_spec(profile)
    for geom in spec.geoms:
        geom.rgba = (0.85, 0.85, 0.85, 1)
    add_servos(spec, profile)
    add_room(spec, _table_for(profile.workspace))
    add_sensor(spec, profile)
    for item in scene:
        add_object(spec, item)
    _set_physics(spec)
    _add_pads(spec, profile)
    return spec


def _table_for(workspace: Workspace) -> Workspace:
    """The usual table, unless a long arm needs a larger one."""
    own = workspace.table
    x, y = ((min(a[0], b[0]), max(a[1], b[1])) for a, b in ((own.x, TABLE.x), (own.y, TABLE.y)))
    return Workspace(x, y)


def _set_physics(spec: mujoco.MjSpec) -> None:
    """Hard contacts, with friction stiffer still, so that a held object does not creep."""
    spec.option.timestep = TIMESTEP
    spec.option.integrator = mujoco.mjtIntegrator.mjINT_IMPLICITFAST
    spec.option.cone = mujoco.mjtCone.mjCONE_ELLIPTIC
    spec.option.impratio = 10
    for geom in spec.geoms:
        geom.friction = _FRICTION, _TWISTING_FRICTION, _ROLLING_FRICTION
    for constraint in (*spec.geoms, *spec.equalities):
        constraint.solref = (_CONTACT_TIME, 1)
        constraint.solimp[:2] = 0.95, 0.99


def pads(model: mujoco.MjModel) -> np.ndarray:
    """The ids of the fingers' geoms."""
    return np.flatnonzero(model.geom_priority)


def _add_pads(spec: mujoco.MjSpec, profile: Profile) -> None:
    """Rubber on the fingers, with the quickest contacts that the time step allows.

    In MuJoCo a held object drifts outward while the arm swings, in proportion to that time.
    """
    links = [spec.body(pad.link) for pad in profile.gripper.pads or ()]
    for link in links or [spec.joint(joint).parent for joint in Fingers(profile).positions(0.0)]:
        for pad in link.geoms:
            pad.friction[0], pad.condim, pad.priority = _PAD_FRICTION, 4, 1
            pad.solref[0] = 2 * TIMESTEP
    # The light links of a linkage would give way under the grip.
    for mimic in spec.equalities if links else ():
        mimic.solref[0] = 2 * TIMESTEP
