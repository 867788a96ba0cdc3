"""Between the plain types of `ta_core` and ROS messages. Images are in `ta_ros.frames.messages`."""

import math
from array import array
from collections.abc import Sequence
from typing import TypeVar

import numpy as np
from builtin_interfaces.msg import Duration, Time
from geometry_msgs.msg import Point, Pose, Quaternion, Vector3
from sensor_msgs.msg import JointState as JointStateMsg
from std_msgs.msg import Header
from ta_core.errors import ErrorCode, TaskError
from ta_core.foresight import Prospect
from ta_core.instruction import Instruction, Progress, Subgoal, SubgoalState, Target
from ta_core.scene import Scene, SceneObject, Vector
from ta_core.signals import JointState, Trajectory
from ta_core.tokens import LOOKS, PROPERTIES, RELATIONS, Tokens
from ta_interfaces import msg
from ta_interfaces.srv import Imagine
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

_Stamp = TypeVar("_Stamp", Time, Duration)
_Triple = TypeVar("_Triple", Point, Vector3)


def to_seconds(stamp: Time | Duration) -> float:
    return float(stamp.sec + stamp.nanosec / 1e9)


def from_seconds(kind: type[_Stamp], seconds: float) -> _Stamp:
    sec, nanosec = divmod(round(seconds * 1e9), 10**9)
    return kind(sec=sec, nanosec=nanosec)


def header(stamp: float, frame: str = "") -> Header:
    return Header(stamp=from_seconds(Time, stamp), frame_id=frame)


def vector_to_msg(kind: type[_Triple], vector: Vector) -> _Triple:
    x, y, z = map(float, vector)
    return kind(x=x, y=y, z=z)


def vector_from_msg(vector: Point | Vector3) -> Vector:
    return vector.x, vector.y, vector.z


def pose_to_msg(position: Vector, yaw: float) -> Pose:
    turn = Quaternion(z=math.sin(yaw / 2), w=math.cos(yaw / 2))
    return Pose(position=vector_to_msg(Point, position), orientation=turn)


def pose_from_msg(pose: Pose) -> tuple[Vector, float]:
    """The position, and the heading of the x axis."""
    q = pose.orientation
    yaw = math.atan2(2 * (q.w * q.z + q.x * q.y), q.w**2 + q.x**2 - q.y**2 - q.z**2)
    return vector_from_msg(pose.position), yaw


def scene_to_msg(scene: Scene, frame: str) -> msg.Scene:
    objects = [
        msg.SceneObject(
            id=int(o.id),
            label=o.label,
            color=o.color,
            pose=pose_to_msg(o.position, o.yaw),
            extents=vector_to_msg(Vector3, o.extents),
            visible=bool(o.visible),
            points=array("f", b"" if o.points is None else o.points.astype(np.float32).tobytes()),
        )
        for o in scene
    ]
    return msg.Scene(
        header=header(scene.stamp, frame),
        objects=objects,
        arm_clear=bool(scene.arm_clear),
        fault=scene.fault,
    )


def scene_from_msg(message: msg.Scene) -> Scene:
    objects = []
    for o in message.objects:
        position, yaw = pose_from_msg(o.pose)
        extents = vector_from_msg(o.extents)
        points = np.array(o.points, np.float32).reshape(-1, 3) if o.points else None
        objects.append(
            SceneObject(o.id, o.label, o.color, position, extents, yaw, o.visible, points)
        )
    return Scene(tuple(objects), to_seconds(message.header.stamp), message.arm_clear, message.fault)


def tokens_to_msg(tokens: Tokens, frame: str) -> msg.Tokens:
    parts = tokens.vectors, tokens.properties, tokens.relations
    vectors, properties, relations = (array("f", part.tobytes()) for part in parts)
    return msg.Tokens(
        scene=scene_to_msg(tokens.scene, frame),
        encoder=tokens.encoder,
        width=tokens.vectors.shape[1],
        vectors=vectors,
        properties=properties,
        relations=relations,
    )


def tokens_from_msg(message: msg.Tokens) -> Tokens:
    vectors = np.array(message.vectors, np.float32).reshape(-1, max(message.width, 1))
    properties = np.array(message.properties, np.float32).reshape(-1, len(LOOKS + PROPERTIES))
    shape = len(properties), len(properties), len(RELATIONS)
    relations = np.array(message.relations, np.float32).reshape(shape)
    return Tokens(scene_from_msg(message.scene), message.encoder, vectors, properties, relations)


def instruction_to_msg(instruction: Instruction) -> msg.Instruction:
    target = instruction.target
    return msg.Instruction(
        text=instruction.text,
        statement=instruction.statement,
        target=[pose_to_msg(target.position, target.yaw)] if target else [],
        skill=instruction.skill,
    )


def instruction_from_msg(message: msg.Instruction) -> Instruction:
    target = Target(*pose_from_msg(message.target[0])) if message.target else None
    return Instruction(message.text, message.statement, target, message.skill)


def imagine_request(
    scene: Scene, frame: str, instructions: Sequence[Instruction], alternatives: bool = False
) -> Imagine.Request:
    return Imagine.Request(
        instructions=list(map(instruction_to_msg, instructions)),
        alternatives=alternatives,
        start=[scene_to_msg(scene, frame)],
    )


def prospects_from_msg(response: Imagine.Response) -> list[Prospect]:
    """Raises TaskError if the request was refused."""
    if not response.success:
        raise TaskError(ErrorCode(response.error_code), response.message)
    return list(map(Prospect, map(scene_from_msg, response.scenes), response.risks))


def progress_to_msg(progress: Progress) -> msg.TaskProgress:
    subgoals = [
        msg.Subgoal(
            instruction=instruction_to_msg(s.instruction),
            object_id=int(s.object_id),
            state=int(s.state),
        )
        for s in progress.subgoals
    ]
    return msg.TaskProgress(
        task=progress.task, goal=progress.goal, subgoals=subgoals, proposal=progress.proposal
    )


def progress_from_msg(message: msg.TaskProgress) -> Progress:
    subgoals = tuple(
        Subgoal(instruction_from_msg(s.instruction), s.object_id, SubgoalState(s.state))
        for s in message.subgoals
    )
    return Progress(message.task, message.goal, subgoals, message.proposal)


def joint_state_to_msg(joints: JointState) -> JointStateMsg:
    return JointStateMsg(
        header=header(joints.stamp),
        name=list(joints.positions),
        position=[float(value) for value in joints.positions.values()],
    )


def trajectory_to_msg(trajectory: Trajectory) -> JointTrajectory:
    rows = zip(trajectory.times, trajectory.positions, trajectory.velocities, strict=True)
    points = [
        JointTrajectoryPoint(
            positions=positions.tolist(),
            velocities=velocities.tolist(),
            time_from_start=from_seconds(Duration, time),
        )
        for time, positions, velocities in rows
    ]
    return JointTrajectory(
        header=header(trajectory.start), joint_names=list(trajectory.joints), points=points
    )


def trajectory_from_msg(message: JointTrajectory) -> Trajectory:
    """Velocities that are left out count as zero. Raises ValueError if a size is wrong."""
    count, points = len(message.joint_names), message.points
    if any(len(p.positions) != count or len(p.velocities) not in (0, count) for p in points):
        raise ValueError(f"every point needs one value for each of {count} joints")
    shape = (len(points), count)
    return Trajectory(
        joints=tuple(message.joint_names),
        times=np.array([to_seconds(p.time_from_start) for p in points]),
        positions=np.array([p.positions for p in points]).reshape(shape),
        velocities=np.array([p.velocities or [0.0] * count for p in points]).reshape(shape),
        start=to_seconds(message.header.stamp),
    )
