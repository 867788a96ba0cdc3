"""From RGB-D frames and joint states to the objects on the table."""

from dataclasses import replace

import numpy as np
from ta_core.errors import TaskError
from ta_core.kinematics import Boxes
from ta_core.mount import CameraMount
from ta_core.profile import Profile
from ta_core.scene import Scene, SceneObject
from ta_core.signals import Array, Frame, JointState

from ta_perception.detector import Detector
from ta_perception.image.arm import Arm
from ta_perception.image.colors import NAMES, WHITE_LIGHT
from ta_perception.image.still_camera import StillCamera, is_same_pose, sparse_optics
from ta_perception.image.view import View, camera_fault
from ta_perception.naming.glimpse import Glimpse
from ta_perception.solids.solid import Solid
from ta_perception.tracking.carrying import Carrier
from ta_perception.tracking.intruders import Intruders
from ta_perception.tracking.pictures import BestPictures
from ta_perception.tracking.tracker import Tracker

_IN_PASSING = 4
"""A moving camera's frame is read at one in this many pixels each way."""


class Perception:
    """Watches one table through one camera. A `detector` replaces the shipped segmentation."""

    def __init__(self, profile: Profile, detector: Detector | None = None) -> None:
        self._profile = profile
        self._arm, self._mount = Arm(profile), CameraMount(profile)
        self._tracker, self._pictures = Tracker(detector), BestPictures()
        self._carrier = Carrier(self._tracker, profile.hand)
        self._intruders = Intruders(self._tracker.ids)
        self._camera: StillCamera | None = None
        self._lighting = WHITE_LIGHT
        self._pose: Array | None = None
        """The camera's, in the last frame."""
        self._overview: View | None = None
        """The last view with the arm clear."""
        self._scene = Scene((), arm_clear=False)

    @property
    def fault(self) -> str:
        """Why the last frame was of no use, as a message for the user; empty if it was good."""
        return self._scene.fault

    def glimpses(self) -> dict[int, Glimpse]:
        """A picture of each object that was seen with the arm clear. It is seldom replaced."""
        return self._pictures.glimpses

    def update(self, frame: Frame, joints: JointState) -> Scene:
        """The scene in `frame`, given the joint state nearest to it in time.

        Input that does not show the table or the arm's pose gives the scene of `go_blind`.
        """
        try:
            self._scene = self._perceive(frame, joints)
        except TaskError as error:
            return self.go_blind(error.message)
        return self._scene

    def go_blind(self, fault: str) -> Scene:
        """The last good scene with its old stamp and nothing visible, so that nobody acts on it."""
        unseen = tuple(replace(item, visible=False) for item in self._scene)
        self._scene = Scene(unseen, self._scene.stamp, arm_clear=False, fault=fault)
        return self._scene

    def _perceive(self, frame: Frame, joints: JointState) -> Scene:
        gripper, tracker = self._arm.gripper(joints), self._tracker
        held = self._carrier.update(gripper, self._camera.optics) if self._camera else None
        boxes = self._arm.boxes(joints, held[1] if held else None)
        pose = self._mount.pose(joints.positions) if frame.pose is None else frame.pose
        _check(frame, pose)
        still, self._pose = self._pose is None or is_same_pose(pose, self._pose), pose
        if self._profile.camera.mount and not (still and self._arm.is_home(joints)):
            view, arm_clear = self._glance(frame, pose, boxes), False
            tracker.look_away()
        else:
            view, arm_clear = self._look(frame, pose, boxes)
            arm_clear = arm_clear and not self._mask_hands(view)
            self._track(view, arm_clear, held[0] if held else None)
        if self._overview and not arm_clear:
            placed = [track.solid for track in tracker.tracks]
            seen = {track.id for track in tracker.tracks if track.visible}
            astray = [solid for i, solid in tracker.solids.items() if i not in seen]
            self._intruders.update(view, self._overview, boxes, placed, astray)
        objects = [_report(t.id, t.solid, t.visible) for t in tracker.tracks]
        objects += [_report(i, box, True) for i, box in self._intruders.boxes.items()]
        if held:
            objects.append(_report(*held, visible=False))
        return Scene(tuple(sorted(objects, key=lambda o: o.id)), frame.stamp, arm_clear)

    def _look(self, frame: Frame, pose: Array, boxes: Boxes) -> tuple[View, bool]:
        """The view of a camera at rest, and whether the arm is clear of it."""
        if frame.color[::16, ::16].max() < 24:
            raise camera_fault("the colour image is black")
        old = self._camera
        if old is None or not old.stands_at(frame, pose):
            self._settle(frame, pose, boxes)
        assert self._camera
        arm_depth, arm_clear = self._arm.draw(self._camera.optics, boxes)
        arm_clear |= bool(self._profile.camera.mount)
        if old is self._camera and arm_clear and not old.still_holds(frame):
            self._settle(frame, pose, boxes)
        view = View(self._camera.optics, frame, self._camera.step, arm_depth, self._lighting)
        view.check()
        return view, arm_clear

    def _settle(self, frame: Frame, pose: Array, boxes: Boxes) -> None:
        """Fit the table and judge the light anew."""
        self._camera = camera = StillCamera(frame, pose, self._profile.workspace)
        self._lighting = camera.lighting(frame, self._arm.draw(camera.optics, boxes)[0])
        self._tracker.redraw(camera.optics)

    def _glance(self, frame: Frame, pose: Array, boxes: Boxes) -> View:
        """A wrist camera's stamps are too rough to place objects while it moves."""
        optics = sparse_optics(frame, pose, self._profile.workspace, _IN_PASSING)
        return View(optics, frame, _IN_PASSING, self._arm.draw(optics, boxes)[0], self._lighting)

    def _mask_hands(self, view: View) -> bool:
        """Whether somebody is reaching over the table."""
        placed = [track.solid for track in self._tracker.tracks]
        hands = self._intruders.hands(view, self._overview, placed) if self._overview else None
        if hands is not None:
            view.disregard(hands)
        return hands is not None

    def _track(self, view: View, arm_clear: bool, held: int | None) -> None:
        tracker = self._tracker
        if arm_clear:
            for track_id, box in self._intruders.boxes.items():
                tracker.lose(track_id, box)
            self._intruders.boxes = {}
        tracker.update(view, arm_clear)
        if arm_clear:
            self._overview = view
            self._pictures.update(view, tracker.tracks, {*tracker.solids, held})


def _check(frame: Frame, pose: Array) -> None:
    depth, color, matrix = frame.depth, frame.color, frame.intrinsics
    if depth.ndim != 2 or not depth.size or color.shape != (*depth.shape, 3):
        raise camera_fault(f"colour {color.shape} and depth {depth.shape} are not aligned images")
    if (
        np.count_nonzero((depth[::16, ::16] > 100) & (depth[::16, ::16] < np.inf))
        > depth.size / 512
    ):
        raise camera_fault("its depths are in millimetres, where metres are due")
    if matrix.shape != (3, 3) or not np.isfinite(matrix).all() or min(matrix.diagonal()) <= 0:
        raise camera_fault("the camera's intrinsics are not a pinhole matrix")
    if pose.shape != (4, 4) or not np.isfinite(pose).all() or np.linalg.det(pose[:3, :3]) < 0.9:
        raise camera_fault("the camera's pose is not a rotation and a position")


def _report(track_id: int, solid: Solid, visible: bool) -> SceneObject:
    body, color = solid.body, NAMES[solid.color]
    label, points = (body.name or solid.label, body.outline) if body else (solid.label, None)
    return SceneObject(
        track_id, label, color, solid.centre, solid.extents, solid.yaw, visible, points
    )
