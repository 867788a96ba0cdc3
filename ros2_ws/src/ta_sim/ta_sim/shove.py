"""A passer-by's push: a sideways force on one object, for a moment."""

from dataclasses import dataclass

import mujoco
import numpy as np
from ta_core.signals import Array

DURATION = 0.6
_STIFFNESS, _DAMPING = 2500.0, 100.0
"""Of the spring that pulls the object along, for each kilogram of it."""
_MAX_ACCELERATION = 30.0


@dataclass(frozen=True)
class Shove:
    body: int
    start: float
    origin: Array
    offset: Array
    """(2,): how far the object slides if nothing is in its way."""

    def apply(self, model: mujoco.MjModel, data: mujoco.MjData) -> bool:
        """Set the force for the next step. False once the shove is over."""
        elapsed = (data.time - self.start) / DURATION
        force = data.xfrc_applied[self.body, :2]
        if elapsed >= 1:
            force[:] = 0
            return False
        # The end of the time is left for the object to come to rest.
        done = (1 - np.cos(np.pi * min(elapsed / 0.7, 1))) / 2
        lag = self.origin + done * self.offset - data.xpos[self.body, :2]
        dof = model.body_dofadr[self.body]
        pull = _STIFFNESS * lag - _DAMPING * data.qvel[dof : dof + 2]
        pull /= max(np.linalg.norm(pull) / _MAX_ACCELERATION, 1)
        force[:] = model.body_mass[self.body] * pull
        return True
