"""Objects with no robot: set them down, and see where they come to rest."""

import mujoco
import numpy as np
from ta_core.scene import Scene, SceneObject

from ta_sim.bodies import body_name, locate
from ta_sim.world import build_tabletop

_TIMESTEP = 0.002
_STRIDE = 25
"""Steps between two looks at whether everything rests."""
_LONGEST = 1.2
_AT_REST = 0.001
"""Metres a second."""
_SLIDING_SPEED = 0.25
_SLIDING_STRIDE = 5


class Tabletop:
    """The scenes that it is handed hold the objects that it was made with, in any poses."""

    def __init__(self, scene: Scene) -> None:
        self._model = build_tabletop(scene).compile()
        self._model.opt.timestep = _TIMESTEP
        self._data = mujoco.MjData(self._model)

    def settle(self, scene: Scene) -> Scene:
        self._arrange(scene)
        return self._rest(scene)

    def slide(self, scene: Scene, pushed: SceneObject) -> Scene:
        """Drives one object straight to where `pushed` is, through whatever stands in its way."""
        self._arrange(scene)
        start, joint = scene[pushed.id], self._joint(pushed)
        way, pose = np.subtract(pushed.xy, start.xy), joint.qpos.copy()
        seconds = _SLIDING_STRIDE * _TIMESTEP
        strides = int(start.gap(pushed) / _SLIDING_SPEED / seconds) + 1
        for done in range(strides + 1):
            joint.qpos, joint.qvel = pose, 0
            joint.qpos[:2] += way * done / strides
            if done < strides:
                joint.qvel[:2] = way / strides / seconds
                mujoco.mj_step(self._model, self._data, _SLIDING_STRIDE)
        return self._rest(scene)

    def _joint(self, item: SceneObject) -> mujoco._structs._MjDataJointViews:
        return self._data.joint(self._model.body(body_name(item)).jntadr[0])

    def _arrange(self, scene: Scene) -> None:
        mujoco.mj_resetData(self._model, self._data)
        for item in (o for o in scene if o.movable):
            turn = (np.cos(item.yaw / 2), 0, 0, np.sin(item.yaw / 2))
            self._joint(item).qpos = (*item.position, *turn)

    def _rest(self, scene: Scene) -> Scene:
        model, data = self._model, self._data
        end = data.time + _LONGEST
        mujoco.mj_step(model, data, _STRIDE)
        while data.time < end and np.abs(data.qvel.reshape(-1, 6)[:, :3]).max() > _AT_REST:
            mujoco.mj_step(model, data, _STRIDE)
        mujoco.mj_kinematics(model, data)
        return Scene(tuple(locate(data, item) for item in scene))
