"""Random demonstrations, recorded as bags, beside the truth about each of their moves."""

import math
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.random import Generator
from rclpy.serialization import serialize_message
from ta_core.profile import Profile
from ta_core.scene import BOWL_FLOOR, Scene, SceneObject
from ta_core.signals import JointState
from ta_core.workspace import SIDES
from ta_ros.conversions import joint_state_to_msg
from ta_ros.frames.messages import frame_to_msgs
from ta_sim.scenes import MIXED, SceneSpec, random_scene
from ta_sim.simulator import ROBOT, Simulator

from ta_tools.bags.staged.person import TICK, Person
from ta_tools.bags.writing import BagWriter
from ta_tools.bench.trials import Draft, UnsuitableError, distance_to, require

_KINDS = ("on", "on", "in", "beside", "beside", "anywhere", "push", "push")
_TRIES = 100
_TALLEST = 0.09
"""Nothing is put on what is higher than this, in metres."""
_SPACING = 0.06
_CREEP = 0.002
"""Metres a second. What is slower stands still."""


@dataclass(frozen=True)
class TrueMove:
    skill: str
    start: float
    end: float
    """A lift lasts while the robot touches the object, and any other move while it moves it."""
    object_id: int
    before: Scene
    after: Scene


def practice_table(rng: Generator, profile: Profile) -> SceneSpec:
    bowls, stacks, twins = rng.integers(2, size=3).tolist()
    count = int(rng.integers(3, 6)) + bowls
    return random_scene(
        rng,
        profile.workspace,
        count,
        shapes=MIXED,
        bowls=bowls,
        stacks=stacks,
        twins=twins,
        spacing=0.07,
    )


def shuffled(spec: SceneSpec, rng: Generator, profile: Profile) -> SceneSpec:
    """The same objects, each at a random place, and one perhaps on another. Bowls stay put."""
    area, objects = profile.workspace, [o for o in spec.objects if o.shape == "bowl"]
    loose = [o for o in spec.objects if o.shape != "bowl"]
    for item in (loose[k] for k in rng.permutation(len(loose))):
        scene = Scene(tuple(o.as_object(k) for k, o in enumerate(objects)))
        bases = [o for o in scene if o.has_flat_top and not scene.load(o)]
        spots = area.centre + rng.uniform(-1, 1, (500, 2)) * (area.half_size - 0.04)
        xy = next(xy for xy in spots if all(distance_to(o, xy) > _SPACING for o in scene))
        xy, bottom = (bases[0].xy, bases[0].top) if bases and rng.random() < 0.15 else (xy, 0.0)
        position = (*map(float, xy), bottom + item.extents[2] / 2)
        objects.append(
            item.model_copy(update={"position": position, "yaw": rng.uniform(-0.7, 0.7)})
        )
    by_name = {o.name: o for o in objects}
    return SceneSpec(objects=tuple(by_name[o.name] for o in spec.objects))


def demonstrate(
    profile: Profile, spec: SceneSpec, rng: Generator, bag: Path, moves: int, by_hand: bool = False
) -> tuple[list[TrueMove], list[JointState]]:
    """Writes `bag`. The arm is at home at both ends, and between some of the moves."""
    with (
        closing(Simulator(profile, spec, int(rng.integers(2**31)))) as simulator,
        BagWriter(bag) as writer,
    ):
        studio = Studio(simulator, rng, writer)
        studio.person.wait(0.8)
        truth = []
        for skill, placed in _moves(Draft(rng, profile, spec), simulator, moves, by_hand):
            truth.append(studio.show(skill, placed))
            if not by_hand and rng.random() < 0.15:
                studio.person.feint()
            if not by_hand and (len(truth) == moves or rng.random() < 0.4):
                studio.person.go_home()
        studio.person.wait(1.0)
    return truth, studio.joint_states


def demonstrate_push(
    profile: Profile, rng: Generator, bag: Path
) -> tuple[list[TrueMove], list[JointState]]:
    """One push, for which few of the other demonstrations' tables have room."""
    while True:
        draft = Draft(rng, profile, practice_table(rng, profile))
        with suppress(UnsuitableError):
            placed = _placing(draft, "push")
            break
    with closing(Simulator(profile, draft.spec)) as simulator, BagWriter(bag) as writer:
        studio = Studio(simulator, rng, writer)
        studio.person.wait(0.8)
        truth = [studio.show("push", placed)]
        studio.person.go_home()
        studio.person.wait(0.6)
    return truth, studio.joint_states


class Studio:
    """Records what the drivers would publish while a person works."""

    def __init__(self, simulator: Simulator, rng: Generator, writer: BagWriter) -> None:
        self.person = Person(simulator, rng, self._tick)
        self.joint_states: list[JointState] = []
        self._simulator, self._writer = simulator, writer
        self._next_frame = simulator.time + rng.uniform(0, 0.2)
        self._trail: list[tuple[float, Scene, set[tuple[int, int]]]] = []

    def show(self, skill: str, placed: SceneObject) -> TrueMove:
        person, before, i = self.person, self._simulator.truth(), placed.id
        acts = {"pick_and_place": person.lift, "push": person.push, "by_hand": person.carry_by_hand}
        self._trail = []
        acts[skill](before[i], placed)
        times = [
            time
            for (time, scene, contacts), (_, earlier, _) in zip(
                self._trail[1:], self._trail, strict=False
            )
            if (skill == "by_hand" or (i, ROBOT) in contacts)
            and (
                skill == "pick_and_place"
                or math.dist(scene[i].position, earlier[i].position) > _CREEP * TICK
            )
        ]
        return TrueMove(skill, times[0], times[-1], i, before, self._simulator.truth())

    def _tick(self) -> None:
        simulator, profile = self._simulator, self._simulator.profile
        self._trail.append((simulator.time, simulator.truth(), simulator.contacts()))
        self.joint_states.append(simulator.joint_state())
        messages = {profile.arm.joint_state_topic: joint_state_to_msg(self.joint_states[-1])}
        if simulator.time >= self._next_frame:
            camera = profile.camera
            images = frame_to_msgs(self.person.with_hand(simulator.frame()), camera.frame)
            messages |= zip(
                (camera.color_topic, camera.depth_topic, camera.info_topic), images, strict=True
            )
            self._next_frame += 1 / camera.rate
        for name, message in messages.items():
            if (topic := f"/{name.lstrip('/')}") not in self._writer:
                self._writer.add_topic(topic, f"sensor_msgs/msg/{type(message).__name__}")
            self._writer.write(topic, serialize_message(message), round(simulator.time * 1e9))


def _moves(
    draft: Draft, simulator: Simulator, count: int, by_hand: bool
) -> Iterator[tuple[str, SceneObject]]:
    """Each is drawn once the one before it is made."""
    for _ in range(count):
        draft.scene = simulator.truth()
        for kind in np.repeat(draft.sample(_KINDS, len(_KINDS)), _TRIES):
            with suppress(UnsuitableError):
                placed = _placing(draft, kind)
                yield (
                    "by_hand" if by_hand else "push" if kind == "push" else "pick_and_place",
                    placed,
                )
                break


def _placing(draft: Draft, kind: str) -> SceneObject:
    scene, rng = draft.scene, draft.rng
    item = draft.choose(o for o in scene if o.movable and not scene.load(o))
    require(draft.has_room(item.xy, item, bottom=item.bottom))
    other = draft.choose(scene.without(item.id))
    xy, bottom, yaw, ignored = draft.spots()[0], 0.0, rng.uniform(-0.7, 0.7), [item]
    if kind == "on":
        require(other.has_flat_top and other.top < _TALLEST and not scene.load(other))
        xy, bottom, yaw = other.xy + rng.uniform(-0.003, 0.003, 2), other.top, other.yaw
    elif kind == "in":
        require(other.is_container and not any(o.is_inside(other) for o in scene))
        xy, bottom, ignored = other.xy + rng.uniform(-0.01, 0.01, 2), BOWL_FLOOR, [item, other]
    elif kind == "beside":
        xy = other.xy + draft.workspace.axis(draft.choose(SIDES)) * rng.uniform(0.085, 0.13)
    elif kind == "push":
        require(item.label == "cube" and item.bottom < 0.001)
        angle, yaw = item.yaw + rng.integers(4) * math.pi / 2, item.yaw
        way = np.array([math.cos(angle), math.sin(angle)])
        lane = item.xy + np.outer(np.linspace(-0.06, rng.uniform(0.06, 0.15), 6), way)
        require(all(draft.has_room(point, item) for point in lane))
        xy = lane[-1]
    require(draft.has_room(xy, *ignored, bottom=bottom) and math.dist(xy, item.xy) > 0.05)
    return item.placed(xy[0], xy[1], bottom, yaw)
