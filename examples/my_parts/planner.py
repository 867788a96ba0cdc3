"""A planner that works from one side of the table to the other, and a trainer for it."""

import argparse
import json
from collections.abc import Sequence
from pathlib import Path

from ta_core.checker import Condition, Fact, unmet
from ta_core.profile import Profile
from ta_core.scene import Scene
from ta_language_planner.search import Move


class SideFirst:
    def __init__(self, profile: Profile, weights: Path | None) -> None:
        side = json.loads((weights / "side.json").read_bytes()) if weights else "left"
        self._area, self._toward = profile.workspace, profile.workspace.axis(side)

    def propose(
        self, scene: Scene, conditions: Sequence[Condition], searched: Sequence[Move]
    ) -> list[Fact]:
        facts = [c for c in unmet(conditions, scene, self._area) if isinstance(c, Fact)]
        return sorted(facts, key=lambda fact: -float(self._toward @ scene[fact.subject].xy))

    @staticmethod
    def add_arguments(parser: argparse.ArgumentParser) -> None:
        parser.add_argument("--out", type=Path, default=Path("runs/side-first"))
        parser.add_argument("examples", nargs="+", choices=["left", "right"], help="how you began")

    @staticmethod
    def train(args: argparse.Namespace) -> dict[str, float]:
        side = max(("left", "right"), key=args.examples.count)
        args.out.mkdir(parents=True, exist_ok=True)
        (args.out / "side.json").write_text(json.dumps(side))
        return {"agreement": args.examples.count(side) / len(args.examples)}
