"""A video of the simulated world, as a spectator sees it."""

from pathlib import Path

import imageio_ffmpeg
import mujoco

from ta_sim.rendering import Renderer
from ta_sim.simulator import Simulator

_SIZE = (640, 480)
_FRAMES_PER_SECOND = 12.5


class Video:
    """An MP4 file that plays at the speed of simulated time."""

    def __init__(self, path: Path, simulator: Simulator) -> None:
        """Raises OSError if the file cannot be written."""
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(b"")
        self._simulator, self._due = simulator, 0.0
        self._model = simulator.model
        self._renderer = Renderer(self._model, *_SIZE)
        self._camera = mujoco.MjvCamera()
        self._camera.lookat = (*(simulator.profile.workspace.centre * 0.8), 0.2)
        self._camera.distance, self._camera.azimuth, self._camera.elevation = 1.3, 160, -25
        options = ["-f", "mp4", "-preset", "veryfast", "-threads", "1"]
        self._writer = imageio_ffmpeg.write_frames(
            str(path), _SIZE, fps=_FRAMES_PER_SECOND, quality=7, output_params=options
        )
        self._writer.send(None)

    def record(self) -> None:
        """Add a picture, if one is due."""
        simulator = self._simulator
        if simulator.time < self._due:
            return
        self._due = simulator.time + 1 / _FRAMES_PER_SECOND - 1e-6
        if simulator.model is not self._model:
            self._renderer.close()
            self._model = simulator.model
            self._renderer = Renderer(self._model, *_SIZE)
        self._writer.send(self._renderer.render(simulator.data, self._camera)[0])

    def close(self) -> None:
        self._writer.close()
        self._renderer.close()
