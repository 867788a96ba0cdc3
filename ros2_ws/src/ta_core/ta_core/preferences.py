"""Which of the places that meet a fact a person would picture, and which the camera can see."""

import numpy as np

from ta_core import bulk
from ta_core.checker import Fact, margin, project
from ta_core.clearance import body_clearance
from ta_core.form import turned
from ta_core.scene import CONTACT, Scene, SceneObject, Vector
from ta_core.signals import Array
from ta_core.workspace import Workspace

COMFORT = 0.015
"""A gap beyond which more room is worth nothing."""
_SPACE = 0.028
"""Between neighbours, as a person would leave it."""


def dislike(fact: Fact, xy: Array, scene: Scene, area: Workspace, eye: Vector | None) -> Array:
    """How far each of `xy` (n, 2) is from the ideal place for the fact's subject, in metres."""
    item, anchors = scene[fact.subject], [scene[i] for i in fact.anchors]
    if fact.name in ("side", "near", "on", "in") and (item.form or anchors[0].form):
        return _dislike_bulk(fact, item, xy, anchors[0], area, eye)
    offset = xy - np.array(anchors[0].xy if anchors else fact.point)
    slack, scale = margin(fact, xy, scene, area), area.scale
    match fact.name:
        case "side" if fact.length is None:
            ahead, aside = project(offset, area.axis(fact.word))
            return np.abs(ahead - (item.width + anchors[0].width) / 2 - _SPACE * scale) + 2 * aside
        case "moved":
            ahead, aside = project(offset, np.array(fact.axis))
            return np.abs(ahead - 0.08 * scale) + 2 * aside
        case "between":
            middle = np.mean([o.xy for o in anchors], axis=0)
            return np.asarray(np.linalg.norm(xy - middle, axis=-1))
        case "spot" | "side":
            return -10 * slack
        case "in":
            # A cross along the wall leaves room for four, and for the fingers beside each.
            return np.asarray(np.abs(slack - 0.028 * scale) + np.abs(offset).min(axis=-1))
        case "at" | "near" | "against":
            return -np.minimum(slack, 0.085 * scale)
    return -np.minimum(slack, 0.03)


def hidden(pose: SceneObject, xy: Array, obstacles: list[SceneObject], eye: Vector) -> Array:
    """At each of `xy` (n, 2), whether something hides the top of `pose` from `eye`."""
    unseen = np.zeros(len(xy), bool)
    for other in (o for o in obstacles if o.top > pose.top + CONTACT):
        heights = np.linspace(max(other.bottom, pose.top), other.top, 5)
        shares = (heights - pose.top) / (eye[2] - pose.top)
        sight = xy + shares[:, None, None] * (np.array(eye[:2]) - xy)
        close = np.linalg.norm(sight - other.xy, axis=-1) < 0.6 * other.width
        if other.form:
            for height, points, near in zip(heights, sight, close, strict=True):
                distance = other.distance(points[near], np.zeros((1, 2)), 0.0, height)
                near[near.copy()] = (distance < CONTACT) & ~bulk.over_mouth(other, points[near])
        unseen |= close.any(axis=0)
    return unseen


def _dislike_bulk(
    fact: Fact,
    item: SceneObject,
    xy: Array,
    anchor: SceneObject,
    area: Workspace,
    eye: Vector | None,
) -> Array:
    if fact.name == "side":
        beyond, aside = bulk.past(item, xy, anchor, area.axis(fact.word))
        return np.abs(beyond - (_SPACE if fact.length is None else fact.length)) + 2 * aside
    if fact.name == "near":
        cost = np.abs(bulk.gap(item, xy, anchor) - _SPACE)
        if eye:
            # Side by side as the camera sees them, neither hides the other.
            bearings = np.arctan2(*(xy - anchor.xy).T) - np.arctan2(
                *np.subtract(anchor.xy, eye[:2])
            )
            cost += 0.03 * np.abs(np.cos(bearings))
        return np.asarray(cost)
    if fact.name == "in":
        # Near the wall of a large container, it leaves room for the next.
        return np.abs(body_clearance(item, xy, [anchor]) - COMFORT)
    off_centre = np.linalg.norm(xy + bulk.balance(item) - bulk.middle(anchor), axis=-1)
    if fact.word and (form := anchor.form) and (top := form.flat_top):
        # It shares the top with others, so it goes as far out as it can without overhanging.
        inset = top.depth(anchor.local(xy), turned(item.outline(), -anchor.yaw))
        return np.asarray(5 * np.maximum(-inset, 0) - off_centre)
    return np.asarray(off_centre)
