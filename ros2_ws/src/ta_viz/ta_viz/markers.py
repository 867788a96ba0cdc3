"""The work area, the perceived objects, the plan and what the world model adds, as RViz markers."""

import math
import textwrap
from dataclasses import replace

from geometry_msgs.msg import Point, Vector3
from std_msgs.msg import ColorRGBA
from ta_core.instruction import Progress, SubgoalState
from ta_core.scene import COLORS, Scene, SceneObject, Vector
from ta_core.workspace import Workspace
from ta_ros.conversions import pose_to_msg, vector_to_msg
from visualization_msgs.msg import Marker, MarkerArray

from ta_viz.timeline import SPAN, Timeline

_TYPES = {"sphere": Marker.SPHERE, "cylinder": Marker.CYLINDER, "bowl": Marker.CYLINDER}
_WHITE, _GREY = (1.0, 1.0, 1.0), (0.6, 0.6, 0.6)
_COLORS = COLORS | {"white": _WHITE, "black": (0.1, 0.1, 0.1), "brown": (0.45, 0.28, 0.12)}
STATES = {
    SubgoalState.PENDING: ("next", _GREY),
    SubgoalState.ACTIVE: ("now", (1.0, 0.85, 0.2)),
    SubgoalState.DONE: ("done", (0.4, 0.9, 0.4)),
    SubgoalState.FAILED: ("failed", (1.0, 0.35, 0.3)),
}
_TABLE_MARGIN = 0.1
_SLAB = 0.01
_DOT = 0.009
_TEXT_HEIGHT = 0.028
_TEXT_COLUMNS = 60
_MOST_SUBGOALS = 10
_SEGMENT_COLORS = ((0.25, 0.5, 0.85), (0.95, 0.7, 0.2))
_ALARM_COLOR = (1.0, 0.15, 0.1)
_ELSEWHERE = 0.005
"""An object that is imagined this far from where it is, in metres, gets a ghost."""


def draw(
    scene: Scene,
    progress: Progress,
    workspace: Workspace,
    frame: str,
    imagined: Scene | None = None,
    timeline: Timeline | None = None,
) -> MarkerArray:
    """Everything at once. Stamps are zero, so RViz never waits for a transform of their time."""
    groups = {
        # DELETEALL clears only its own namespace unless that is empty, and its (ns, id) must
        # differ from those of all other markers.
        "": [Marker(action=Marker.DELETEALL)],
        "table": _table(workspace),
        "objects": [_solid(o, 1.0 if o.visible and not o.is_container else 0.55) for o in scene],
        "ghost": _ghost(scene, progress),
        "imagined": _imagined(scene, imagined) if imagined else [],
        "timeline": _timeline(timeline, workspace) if timeline and timeline.segments else [],
        "subgoals": _subgoal_list(progress, workspace),
    }
    for namespace, markers in groups.items():
        for index, marker in enumerate(markers):
            marker.header.frame_id, marker.ns, marker.id = frame, namespace, index
    return MarkerArray(markers=[marker for markers in groups.values() for marker in markers])


def _marker(
    kind: int, position: Vector, scale: Vector, color: Vector, alpha: float = 1, yaw: float = 0
) -> Marker:
    red, green, blue = color
    return Marker(
        type=kind,
        pose=pose_to_msg(position, yaw),
        scale=vector_to_msg(Vector3, scale),
        color=ColorRGBA(r=red, g=green, b=blue, a=float(alpha)),
    )


def _table(workspace: Workspace) -> list[Marker]:
    """The work area, as a lighter slab on a larger one."""
    (x, y), (depth, width) = workspace.centre, 2 * workspace.half_size
    around = (depth + 2 * _TABLE_MARGIN, width + 2 * _TABLE_MARGIN, _SLAB)
    return [
        _marker(Marker.CUBE, (x, y, -_SLAB), around, (0.45, 0.42, 0.38)),
        _marker(Marker.CUBE, (x, y, -_SLAB / 2), (depth, width, _SLAB), (0.75, 0.72, 0.66)),
    ]


def _solid(item: SceneObject, alpha: float) -> Marker:
    kind, color = _TYPES.get(item.label, Marker.CUBE), _COLORS.get(item.color, _GREY)
    if item.points is None:
        return _marker(kind, item.position, item.extents, color, alpha, item.yaw)
    cloud = _marker(Marker.SPHERE_LIST, item.position, (_DOT,) * 3, color, alpha, item.yaw)
    cloud.points = [Point(x=x, y=y, z=z) for x, y, z in item.points[::2].tolist()]
    return cloud


def _ghost(scene: Scene, progress: Progress) -> list[Marker]:
    subgoal = progress.current
    if subgoal is None or subgoal.object_id not in scene or not subgoal.instruction.target:
        return []
    target = subgoal.instruction.target
    return [
        _solid(replace(scene[subgoal.object_id], position=target.position, yaw=target.yaw), 0.3)
    ]


def _imagined(scene: Scene, imagined: Scene) -> list[Marker]:
    return [
        _solid(item, 0.3)
        for item in imagined
        if item.id in scene and math.dist(item.position, scene[item.id].position) > _ELSEWHERE
    ]


def _timeline(timeline: Timeline, workspace: Workspace) -> list[Marker]:
    """A strip along the table's front edge, with the present at its +y end."""
    x, (first, last) = workspace.x[1] + _TABLE_MARGIN / 2, workspace.y

    def block(start: float, end: float, height: float, color: Vector) -> Marker:
        y, length = first + (start + end) / 2 * (last - first), (end - start) * (last - first)
        return _marker(Marker.CUBE, (x, y, height / 2), (0.025, length, height), color)

    caption = f"segments of the last {SPAN:g} s; red is surprise"
    return [
        *(block(start, end, _SLAB, _SEGMENT_COLORS[n % 2]) for n, start, end in timeline.segments),
        *(block(at - 0.005, at + 0.005, 3 * _SLAB, _ALARM_COLOR) for at in timeline.alarms),
        _text(caption, (x + _TABLE_MARGIN, (first + last) / 2, 0.0), _GREY),
    ]


def _subgoal_list(progress: Progress, workspace: Workspace) -> list[Marker]:
    """One marker a line, since a marker has one colour. A long plan scrolls."""
    subgoals = progress.subgoals
    ended = sum(s.state >= SubgoalState.DONE for s in subgoals)
    first = max(min(ended - _MOST_SUBGOALS // 2, len(subgoals) - _MOST_SUBGOALS), 0)
    lines = [(line, _WHITE) for line in textwrap.wrap(progress.task, _TEXT_COLUMNS, max_lines=2)]
    for number, subgoal in enumerate(subgoals[first : first + _MOST_SUBGOALS], first + 1):
        state, color = STATES[subgoal.state]
        entry = f"{number}. {subgoal.instruction.text} [{state}]"
        lines += [(line, color) for line in textwrap.wrap(entry, _TEXT_COLUMNS)]
    if progress.proposal:
        lines.append(("Waiting for a yes", STATES[SubgoalState.ACTIVE][1]))
    x, y = workspace.x[0], workspace.y[1] + 0.3
    return [
        _text(line, (x, y, 0.7 - 1.4 * _TEXT_HEIGHT * row), color)
        for row, (line, color) in enumerate(lines)
    ]


def _text(line: str, position: Vector, color: Vector) -> Marker:
    # scale.x is the width of a space, which is huge if left at zero.
    scale = (0.4 * _TEXT_HEIGHT, 0.0, _TEXT_HEIGHT)
    marker = _marker(Marker.TEXT_VIEW_FACING, position, scale, color)
    # RViz looks glyphs up byte by byte, in a font that has only the basic ones.
    marker.text = "".join(c if c.isascii() and c.isprintable() else "?" for c in line)
    return marker
