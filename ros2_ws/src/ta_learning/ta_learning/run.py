"""A training run: an optimiser loop that shows progress, and resumes from its checkpoint.

Under `torchrun`, each process takes its own batches and all take the same steps. A run's clock is
the time for which its thread has had a core, so runs of equal minutes are equal on a busy machine.
"""

import io
import json
import math
import sys
import time
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol, TypeVar

import torch
from ta_core.documents import write_safely
from ta_core.errors import ErrorCode, TaskError
from torch.optim import AdamW, Optimizer
from tqdm import tqdm

from ta_learning.curves import Curves
from ta_learning.muon import Muon
from ta_learning.team import Team

Batch = TypeVar("Batch")
_CHECKPOINT_SECONDS = 60.0
_WARM_UP = 0.04
_GENTLE = 0.1
_DECAY = 0.01


class Scheduled(Protocol):
    """The settings of a run, as far as its schedule reads them."""

    @property
    def steps(self) -> int: ...
    @property
    def learning_rate(self) -> float: ...
    @property
    def minutes(self) -> float | None: ...


@dataclass(frozen=True)
class Schedule:
    """The learning rate warms up, then falls to zero as the steps or the minutes run out."""

    steps: int
    learning_rate: float
    minutes: float | None = None

    @classmethod
    def of(cls, config: Scheduled) -> "Schedule":
        return cls(config.steps, config.learning_rate, config.minutes)

    def share(self, step: int, seconds: float) -> float:
        return max(step / self.steps, seconds / (60 * self.minutes) if self.minutes else 0.0)

    def rate(self, share: float) -> float:
        warmed = min(0.02 + share / _WARM_UP, 1.0)
        return self.learning_rate * warmed * (1 + math.cos(math.pi * share)) / 2


def _optimisers(
    learned: Collection[torch.Tensor],
    gentle: Collection[torch.Tensor],
    orthogonal: Collection[torch.Tensor],
) -> dict[str, Optimizer]:
    slow, apart = set(map(id, gentle)), set(map(id, orthogonal))
    rest = [p for p in learned if id(p) not in apart]
    by_scale = {
        1.0: [p for p in rest if id(p) not in slow],
        _GENTLE: [p for p in rest if id(p) in slow],
    }
    groups = [{"params": members, "scale": scale} for scale, members in by_scale.items() if members]
    adam = AdamW(groups, betas=(0.9, 0.98), weight_decay=_DECAY, fused=True)
    if not orthogonal:
        return {"optimiser": adam}
    muon = Muon([{"params": list(orthogonal), "scale": 1.0}], _DECAY)
    return {"optimiser": adam, "muon": muon}


class Run:
    """Owns a folder, which holds `config.json`, the newest `checkpoint.pt` and any curves."""

    def __init__(self, folder: Path, config: Mapping[str, Any]) -> None:
        self.step, self.seconds, self.team = 0, 0.0, Team.join()
        self.share = 0.0
        """How much of its schedule has passed, from 0 to 1."""
        self.curves, self._charted = Curves(folder), 0.0
        self._checkpoint = folder / "checkpoint.pt"
        saved, text = folder / "config.json", json.dumps(config, indent=2) + "\n"
        if self._checkpoint.exists() and saved.read_text() != text:
            message = (
                f"{folder} holds a run with other settings. Choose another folder, or delete it."
            )
            raise TaskError(ErrorCode.BAD_INPUT, message)
        self.team.wait()
        if self.team.leads:
            write_safely(saved, text.encode())

    @property
    def spent(self) -> dict[str, float]:
        """What the run took, to be saved with its weights."""
        return {"steps_run": self.step, "minutes_run": round(self.seconds / 60, 1)}

    def chart(self, points: int, measure: Callable[[], Mapping[str, float]]) -> None:
        """Call it at every step. It adds `measure()` to the curves `points` times in a run."""
        if self.team.leads and int(self.share * points) > int(self._charted * points):
            self.curves.add(self.seconds / 60, measure())
            self._charted = self.share

    def fit(
        self,
        model: torch.nn.Module,
        schedule: Schedule,
        batches: Callable[[int], Iterable[Batch]],
        loss: Callable[[Batch], torch.Tensor],
        gentle: Collection[torch.Tensor] = (),
        orthogonal: Collection[torch.Tensor] = (),
    ) -> None:
        """`batches(step)` gives the batches from that step on, so a resumed run sees the same.

        The `gentle` parameters, such as pretrained ones, learn at a tenth of the rate. The
        `orthogonal` matrices learn by Muon, which keeps a few loud inputs from drowning the rest.
        """
        learned = {name: p for name, p in model.named_parameters() if p.requires_grad}
        optimisers = _optimisers(learned.values(), gentle, orthogonal)
        if self._checkpoint.exists():
            state = torch.load(self._checkpoint, map_location="cpu")
            model.load_state_dict(state["model"], strict=False)
            for name, optimiser in optimisers.items():
                optimiser.load_state_dict(state[name])
            self.step, self.seconds = state["step"], state["seconds"]
        self.share = self._charted = schedule.share(self.step, self.seconds)
        origin, saved_at = time.thread_time() - self.seconds, self.seconds
        model.train()
        layout = "training {percentage:3.0f}%|{bar}| {elapsed}<{remaining}{postfix}"
        with tqdm(
            total=1.0,
            initial=min(self.share, 1.0),
            miniters=0,
            bar_format=layout,
            mininterval=0.5 if sys.stderr.isatty() else 20,
            disable=not self.team.leads,
        ) as bar:
            for batch in batches(self.step):
                if self.share >= 1:
                    break
                for group in (g for o in optimisers.values() for g in o.param_groups):
                    group["lr"] = schedule.rate(self.share) * group["scale"]
                value = loss(batch)
                value.backward()
                self.team.average_gradients(learned.values())
                torch.nn.utils.clip_grad_norm_(learned.values(), 1.0)
                for optimiser in optimisers.values():
                    optimiser.step()
                    optimiser.zero_grad()
                self.step += 1
                self.seconds = self.team.agree(time.thread_time() - origin)
                self.share = schedule.share(self.step, self.seconds)
                bar.set_postfix(step=self.step, loss=f"{value.item():.4f}", refresh=False)
                bar.update(min(self.share, 1.0) - bar.n)
                if self.seconds - saved_at > _CHECKPOINT_SECONDS:
                    self._save(learned, optimisers)
                    saved_at = self.seconds
        self._save(learned, optimisers)
        model.eval()

    def _save(
        self, learned: Mapping[str, torch.Tensor], optimisers: Mapping[str, Optimizer]
    ) -> None:
        if not self.team.leads:
            return
        state = {
            "model": learned,
            **{name: optimiser.state_dict() for name, optimiser in optimisers.items()},
            "step": self.step,
            "seconds": self.seconds,
        }
        torch.save(state, content := io.BytesIO())
        write_safely(self._checkpoint, content.getvalue())
