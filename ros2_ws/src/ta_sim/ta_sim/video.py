"""A video of the simulated world, as a spectator sees it."""

from pathlib import Path

import imageio_ffmpeg

from ta_sim.simulator import Simulator
from ta_sim.spectator import Spectator

_SIZE = (640, 368)
_FRAMES_PER_SECOND = 12.5


class Video:
    """An MP4 file that plays at the speed of simulated time."""

    def __init__(self, path: Path, simulator: Simulator) -> None:
        """Raises OSError if the file cannot be written."""
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(b"")
        self._simulator, self._due = simulator, 0.0
        self._spectator = Spectator(simulator, *_SIZE)
        options = ["-f", "mp4", "-preset", "veryfast", "-threads", "1"]
        self._writer = imageio_ffmpeg.write_frames(
            str(path), _SIZE, fps=_FRAMES_PER_SECOND, quality=7, output_params=options
        )
        self._writer.send(None)

    def record(self) -> None:
        """Add a picture, if one is due."""
        if self._simulator.time >= self._due:
            self._due = self._simulator.time + 1 / _FRAMES_PER_SECOND - 1e-6
            self._writer.send(self._spectator.render())

    def close(self) -> None:
        self._writer.close()
        self._spectator.close()
