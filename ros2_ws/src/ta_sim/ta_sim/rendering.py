"""Off-screen OpenGL, with colour and depth from one pass."""

import os
import sys
from ctypes.util import find_library
from importlib import import_module
from typing import Any

import mujoco
import numpy as np
from numpy.typing import NDArray

_MAX_GEOMS = 500


class GraphicsError(RuntimeError):
    """This machine cannot render. The message is one line, and says what to install."""


class Renderer:
    """Draws one model. Only the thread that made it may use it."""

    def __init__(self, model: mujoco.MjModel, width: int, height: int) -> None:
        self._model, self._viewport = model, mujoco.MjrRect(0, 0, width, height)
        model.vis.global_.offwidth, model.vis.global_.offheight = width, height
        self._gl = _open_gl(width, height)
        self._context = mujoco.MjrContext(model, mujoco.mjtFontScale.mjFONTSCALE_50)
        mujoco.mjr_setBuffer(mujoco.mjtFramebuffer.mjFB_OFFSCREEN, self._context)
        self._context.readDepthMap = mujoco.mjtDepthMap.mjDEPTH_ZEROFAR
        self._scene, self._options = mujoco.MjvScene(model, _MAX_GEOMS), mujoco.MjvOption()

    def render(
        self, data: mujoco.MjData, camera: mujoco.MjvCamera
    ) -> tuple[NDArray[np.uint8], NDArray[np.float32]]:
        """RGB (height, width, 3), and metres along the optical axis (height, width)."""
        model, shape = self._model, (self._viewport.height, self._viewport.width)
        self._gl.make_current()
        everything = mujoco.mjtCatBit.mjCAT_ALL
        mujoco.mjv_updateScene(model, data, self._options, None, camera, everything, self._scene)
        mujoco.mjr_render(self._viewport, self._scene, self._context)
        color, buffer = np.empty((*shape, 3), np.uint8), np.empty(shape, np.float32)
        mujoco.mjr_readPixels(color, buffer, self._viewport, self._context)
        near, far = (z * model.stat.extent for z in (model.vis.map.znear, model.vis.map.zfar))
        buffer *= np.float32(far - near)
        buffer += np.float32(near)
        depth = np.divide(near * far, buffer[::-1], dtype=np.float32)
        return np.ascontiguousarray(color[::-1]), depth

    def close(self) -> None:
        self._gl.make_current()
        self._context.free()
        self._gl.free()


def _open_gl(width: int, height: int) -> Any:
    """A context that needs no display.

    MuJoCo picks its own when it is first imported, which is too early to give it a default.
    """
    headless = "cgl" if sys.platform == "darwin" else "egl" if find_library("EGL") else "osmesa"
    chosen = os.environ.get("MUJOCO_GL", "")
    backend = headless if chosen in ("", "disable") else chosen
    try:
        context = import_module(f"mujoco.{backend}").GLContext(width, height)
        context.make_current()
    except Exception as error:  # Each backend fails in its own way when its library is missing.
        raise GraphicsError(
            f"cannot render with {backend} ({' '.join(str(error).split()):.80}): "
            "run `sudo apt install libosmesa6` and set MUJOCO_GL=osmesa"
        ) from error
    return context
