"""Low levels that lack one of HAL's ideas: relabelling, or reading the sentence word by word."""

from collections.abc import Iterator
from itertools import count
from pathlib import Path

import numpy as np
import torch
from ta_learning.dqn import Transitions
from ta_learning.relational import RelationalQ, mlp
from ta_learning.replay import HindsightReplay, Steps
from ta_learning.run import Run, Schedule
from ta_learning.sentences import PADDING, SentenceEncoder, Vocabulary
from ta_sim.clevr.objects import COUNT
from ta_sim.clevr.physics import DIRECTIONS
from ta_sim.clevr.statements import GOALS, meanings
from torch import Tensor, nn

from ta_tools.hal.low.network import LowNetwork
from ta_tools.hal.low.policy import LowLevel
from ta_tools.hal.low.readers import READING, VOCABULARY, Phrasebook
from ta_tools.hal.pairs import DEVICE, OBJECT_SIZE, object_features

_CODE = 64


class NoRelabelling(LowLevel):
    """Learns each step only for the instruction that was being followed."""

    def steps(self, replay: HindsightReplay) -> Steps:
        return replay.sample(self.config.batch_size, self.rng)

    def batch(self, replay: HindsightReplay, book: Phrasebook) -> Transitions:
        steps = self.steps(replay)
        said = np.take_along_axis(meanings(steps["kinds"]), steps["goal"][:, None], -1)
        return self.transitions(
            object_features(steps["before"], steps["kinds"]),
            steps["action"],
            object_features(steps["after"], steps["kinds"]),
            book.read(self.reader, said, self.rng),
            steps["reward"][:, None],
        )


class _PaperNetwork(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.reader = SentenceEncoder(len(VOCABULARY), _CODE)
        self.values = RelationalQ(OBJECT_SIZE, OBJECT_SIZE, _CODE, width, len(DIRECTIONS))

    def forward(self, objects: Tensor, readings: Tensor) -> Tensor:
        values: Tensor = self.values(objects, objects, readings[:, 0])
        return values.flatten(1)[:, None]


class PaperRecipe(NoRelabelling):
    """A GRU's last state, a relational network, and one goal from the same or a future step."""

    def build(self) -> nn.Module:
        return _PaperNetwork(self.config.width)

    def steps(self, replay: HindsightReplay) -> Steps:
        return replay.relabelled(self.config.batch_size, self.rng)


class OneHot(LowLevel):
    """Each of the 80 meanings is one symbol, with no parts."""

    def build(self) -> nn.Module:
        symbols = nn.Embedding(GOALS + 2, int(np.prod(READING)))
        symbols.weight.data *= 0.01
        return LowNetwork(_Unflattened(symbols, gain=16.0), self.config.width, self.config.rounds)

    def phrasebook(self, rng: np.random.Generator) -> Phrasebook:
        symbols = {int(meaning): [str(meaning)] for meaning in meanings(np.arange(COUNT))}
        return Phrasebook(symbols, Vocabulary(map(str, symbols)))


class _Unflattened(nn.Module):
    """Shapes any code of a whole sentence as a reading."""

    def __init__(self, code: nn.Module, gain: float) -> None:
        super().__init__()
        self.code, self._gain = code, gain

    def forward(self, tokens: Tensor) -> Tensor:
        things, relation = (self._gain * self.code(tokens)).view(-1, *READING).split(2, 1)
        return torch.cat([things, nn.functional.normalize(relation, dim=-1)], 1)


class _Autoencoder(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.encoder = SentenceEncoder(len(VOCABULARY), _CODE)
        self.decoder = nn.GRU(_CODE // 2 + _CODE, _CODE, batch_first=True)
        self.words = nn.Linear(_CODE, len(VOCABULARY))

    def loss(self, tokens: Tensor) -> Tensor:
        code = self.encoder(tokens)[:, None].expand(-1, tokens.shape[1], -1)
        earlier = self.encoder.embedding(nn.functional.pad(tokens[:, :-1], (1, 0)))
        guesses = self.words(self.decoder(torch.cat([earlier, code], -1))[0])
        return nn.functional.cross_entropy(guesses.mT, tokens, ignore_index=PADDING)


class Autoencoded(LowLevel):
    """The sentence arrives as the frozen code of a sequence autoencoder."""

    def build(self) -> nn.Module:
        self._autoencoder = _Autoencoder().to(DEVICE)
        code = nn.Sequential(self._autoencoder.encoder, mlp(_CODE, 128, int(np.prod(READING))))
        return LowNetwork(_Unflattened(code, gain=4.0), self.config.width, self.config.rounds)

    def prepare(self, folder: Path) -> None:
        book, said = self.phrasebook(self.rng), meanings(np.arange(COUNT))[self.trained]

        def sentences(_: int) -> Iterator[Tensor]:
            return (book.tokens[book.draw(said, self.rng)].to(DEVICE) for _ in count())

        run = Run(folder / "autoencoder", {})
        schedule = Schedule(self.config.preparing_steps, 1.5e-2)
        run.fit(self._autoencoder, schedule, sentences, self._autoencoder.loss)
        self._autoencoder.requires_grad_(False)
