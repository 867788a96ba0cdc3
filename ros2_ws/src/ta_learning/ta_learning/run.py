"""A training run: an optimiser loop that shows progress, and resumes from its checkpoint."""

import json
import math
import sys
import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import torch
from ta_core.errors import ErrorCode, TaskError
from tqdm import tqdm

Batch = TypeVar("Batch")
_CHECKPOINT_SECONDS = 60.0
_WARM_UP = 0.04


@dataclass(frozen=True)
class Schedule:
    """The learning rate warms up, then falls to zero as the steps or the minutes run out."""

    steps: int
    learning_rate: float
    minutes: float | None = None

    def share(self, step: int, seconds: float) -> float:
        return max(step / self.steps, seconds / (60 * self.minutes) if self.minutes else 0.0)

    def rate(self, share: float) -> float:
        return (
            self.learning_rate
            * min(0.02 + share / _WARM_UP, 1.0)
            * (1 + math.cos(math.pi * share))
            / 2
        )


class Run:
    """Owns a folder, which holds `config.json` and the newest `checkpoint.pt`."""

    def __init__(self, folder: Path, config: Mapping[str, Any]) -> None:
        self.step, self.seconds = 0, 0.0
        self._checkpoint = folder / "checkpoint.pt"
        saved, text = folder / "config.json", json.dumps(config, indent=2) + "\n"
        if self._checkpoint.exists() and saved.read_text() != text:
            message = (
                f"{folder} holds a run with other settings. Choose another folder, or delete it."
            )
            raise TaskError(ErrorCode.BAD_INPUT, message)
        folder.mkdir(parents=True, exist_ok=True)
        saved.write_text(text)

    def fit(
        self,
        model: torch.nn.Module,
        schedule: Schedule,
        batches: Callable[[int], Iterable[Batch]],
        loss: Callable[[Batch], torch.Tensor],
    ) -> None:
        """`batches(step)` gives the batches from that step on, so a resumed run sees the same."""
        learned = {name: p for name, p in model.named_parameters() if p.requires_grad}
        optimiser = torch.optim.AdamW(
            learned.values(), betas=(0.9, 0.98), weight_decay=0.01, fused=True
        )
        if self._checkpoint.exists():
            state = torch.load(self._checkpoint, map_location="cpu")
            model.load_state_dict(state["model"], strict=False)
            optimiser.load_state_dict(state["optimiser"])
            self.step, self.seconds = state["step"], state["seconds"]
        origin, saved_at = time.monotonic() - self.seconds, self.seconds
        model.train()
        layout = "training {percentage:3.0f}%|{bar}| {elapsed}<{remaining}{postfix}"
        with tqdm(
            total=1.0, bar_format=layout, mininterval=0.5 if sys.stderr.isatty() else 20
        ) as bar:
            for batch in batches(self.step):
                if (share := schedule.share(self.step, self.seconds)) >= 1:
                    break
                optimiser.param_groups[0]["lr"] = schedule.rate(share)
                value = loss(batch)
                value.backward()
                torch.nn.utils.clip_grad_norm_(learned.values(), 1.0)
                optimiser.step()
                optimiser.zero_grad()
                self.step, self.seconds = self.step + 1, time.monotonic() - origin
                bar.set_postfix(step=self.step, loss=f"{value.item():.4f}", refresh=False)
                bar.update(share - bar.n)
                if self.seconds - saved_at > _CHECKPOINT_SECONDS:
                    self._save(learned, optimiser)
                    saved_at = self.seconds
        self._save(learned, optimiser)
        model.eval()

    def _save(self, learned: Mapping[str, torch.Tensor], optimiser: torch.optim.Optimizer) -> None:
        state = {
            "model": learned,
            "optimiser": optimiser.state_dict(),
            "step": self.step,
            "seconds": self.seconds,
        }
        partial = self._checkpoint.with_suffix(".partial")
        torch.save(state, partial)
        partial.replace(self._checkpoint)
