"""Collects the training data, or finds it in the run's folder, named for how it was made."""

import io
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from ta_core.documents import write_safely
from ta_core.profile import Profile
from ta_world_model.senses import Row, Senses
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence
from tqdm import tqdm

from ta_tools.parts import Parts
from ta_tools.world_model.chores import chore
from ta_tools.world_model.play import play
from ta_tools.world_model.recording import Recording, record

_SHARD = 2500


@dataclass(frozen=True)
class Tracks:
    """What the senses made of each object of each task, padded to (tracks, views, ...)."""

    observations: Tensor
    circumstances: Tensor
    shift: Tensor
    closing: Tensor
    present: Tensor

    @staticmethod
    def of(profile: Profile, recordings: Iterable[Recording]) -> "Tracks":
        senses = Senses(profile)
        tracks: list[list[Row]] = []
        for recording in recordings:
            senses.forget()
            own: dict[int, list[Row]] = {}
            for view in recording.views:
                for i, row in senses.read(*view).items():
                    own.setdefault(i, []).append(row)
            tracks += own.values()

        def column(name: str, kind: type) -> Tensor:
            parts = [[getattr(row, name) for row in rows] for rows in tracks]
            return pad_sequence([torch.from_numpy(np.array(p, kind)) for p in parts], True)

        lengths = torch.tensor(list(map(len, tracks)))
        return Tracks(
            column("observation", np.float32),
            column("circumstances", np.float32),
            column("shift", np.int64),
            column("closing", np.float32),
            torch.arange(int(lengths.max())) < lengths[:, None],
        )


def watch_chores(profile: Profile, folder: Path, seed: int, count: int) -> list[Recording]:
    """From the camera, through perception, the search planner and the geometric skills."""
    recordings = []
    for number in tqdm(range(count), "watching the arm", mininterval=5):
        if not (path := folder / f"{profile.name}-{seed}-{number}.json").exists():
            recording, _ = record(profile, *chore(profile, seed, number), number, Parts())
            write_safely(path, recording.to_json().encode())
        recordings.append(Recording.from_json(path.read_bytes()))
    return recordings


def play_moves(folder: Path, seed: int, count: int) -> Tensor:
    """As `play.play` gives them."""
    shards = []
    for number, start in enumerate(tqdm(range(0, count, _SHARD), "playing", mininterval=5)):
        size = min(_SHARD, count - start)
        if not (path := folder / f"{seed}-{number}-{size}.npy").exists():
            moves = play(np.random.default_rng([seed, number]), size)
            np.save(content := io.BytesIO(), moves)
            write_safely(path, content.getvalue())
        shards.append(np.load(path))
    return torch.from_numpy(np.concatenate(shards))
