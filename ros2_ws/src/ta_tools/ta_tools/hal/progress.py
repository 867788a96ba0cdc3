"""What depends on how far a run has come: how much it explores, and its learning curve."""

from ta_learning.run import Run
from ta_sim.clevr.episodes import EPISODE_STEPS

_POINTS, _REFILL = 20, 100


class Progress:
    def __init__(self, run: Run, curve: str) -> None:
        self._run, self._curve, self._wait = run, curve, min(run.step, _REFILL)
        self._successes = self._pushes = 0

    @property
    def epsilon(self) -> float:
        return max(0.1, 1 - 8 * self._run.share)

    @property
    def may_learn(self) -> bool:
        """Replay is not checkpointed, so a resumed run first gathers some steps."""
        return self._wait < 0

    def note(self, successes: int, pushes: int) -> None:
        """Call it after each step of the worlds."""
        self._successes, self._pushes = self._successes + successes, self._pushes + pushes
        self._wait -= 1
        self._run.chart(_POINTS, self._report)

    def _report(self) -> dict[str, float]:
        rate = EPISODE_STEPS * self._successes / self._pushes
        self._successes = self._pushes = 0
        return {self._curve: rate}
