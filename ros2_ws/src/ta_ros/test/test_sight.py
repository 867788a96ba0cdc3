import sys
import time
from dataclasses import replace
from importlib.util import find_spec

import numpy as np
import pytest
from geometry_msgs.msg import TransformStamped
from scipy.spatial.transform import Rotation
from sensor_msgs.msg import CameraInfo, Image
from sensor_msgs.msg import JointState as JointStateMsg
from ta_bringup.data import robot_path
from ta_core.calibration import with_camera
from ta_core.documents import DocumentError
from ta_core.mount import CameraMount
from ta_core.poses import from_rpy
from ta_core.profile import load_profile
from ta_core.signals import Frame, JointState
from ta_ros.clocks import ForeignClock
from ta_ros.conversions import header, joint_state_to_msg
from ta_ros.frames.messages import frame_to_msgs
from ta_ros.frames.sight import Sight
from ta_ros.frames.subscription import CameraSubscription
from ta_ros.frames.transforms import Transforms
from ta_ros.frames.vetting import Vetting
from ta_tools.client import Client
from ta_tools.processes import private_domain

PANDA = load_profile(robot_path("panda"))
WRIST = with_camera(PANDA, mount="panda_hand", position=(0.06, 0, 0.03), rpy=(0, 0, 90))
PINHOLE = np.array([[50.0, 0, 23.5], [0, 50, 17.5], [0, 0, 1]])
needs_tf2 = pytest.mark.skipif(not find_spec("tf2_ros"), reason="the wheels have no tf2_ros")


def grainy(stamp, seed=0):
    rng = np.random.default_rng(seed)
    color = rng.integers(100, 110, (36, 48, 3), np.uint8)
    return Frame(stamp, color, rng.uniform(1, 1.01, (36, 48)).astype(np.float32), PINHOLE)


def follow(clock, times, skew, delay=0.06):
    return [clock.local(t + skew, t + delay) for t in times]


@pytest.fixture
def client():
    with private_domain() as domain, Client(domain=domain) as client:
        yield client


class Driver:
    """Publishes one message at a time, and waits until it has surely been handled."""

    def __init__(self, client, profile):
        self._client, camera = client, profile.camera
        kinds = (Image, Image, CameraInfo, JointStateMsg)
        topics = (*camera.topics, profile.arm.joint_state_topic)
        self._out = [
            client.node.create_publisher(*pair, 10) for pair in zip(kinds, topics, strict=True)
        ]
        assert client.spin_until(lambda: all(p.get_subscription_count() for p in self._out[:3]), 30)

    def send(self, index, message):
        self._out[index].publish(message)
        for _ in range(4):
            self._client.node.executor.spin_once(0)

    def shoot(self, stamp, depth_later=0.0):
        color, _, info = frame_to_msgs(grainy(stamp), "optical")
        depth = replace(grainy(stamp + depth_later), depth=np.full((36, 48), stamp % 10 + 1))
        for index, message in ((2, info), (0, color), (1, frame_to_msgs(depth, "optical")[1])):
            self.send(index, message)

    def move(self, stamp, turn):
        names = (*PANDA.arm.joints, *PANDA.gripper.joints)
        positions = dict(zip(names, (turn, *PANDA.arm.home[1:], 0.04, 0.04), strict=False))
        self.send(3, joint_state_to_msg(JointState(stamp, positions)))


@pytest.mark.parametrize("skew", [0.0, 0.03, -0.1])
def test_stamps_that_could_be_right_are_kept(skew):
    times = 1000 + np.arange(5) / 5
    assert follow(ForeignClock(0.06), times, skew) == pytest.approx(times + skew, abs=1e-9)


@pytest.mark.parametrize("skew", [0.3, -0.5, 3600, -999])
def test_another_clock_is_followed_even_across_a_jump_back(skew):
    clock, times = ForeignClock(0.06), 1010 + np.arange(20) / 5
    assert follow(clock, times[:10], skew)[2:] == pytest.approx(times[2:10], abs=1e-3)
    after = follow(clock, times[10:], skew - 5)
    assert after[:3] == [None] * 3 and after[3:] == pytest.approx(times[13:], abs=1e-3)


def test_a_backlog_stays_old_and_a_repeated_stamp_is_dropped():
    clock, times = ForeignClock(0.06), 1000 + np.arange(300) / 5
    follow(clock, times[:10], 0)
    assert follow(clock, times[10:], 0, delay=3) == pytest.approx(times[10:], abs=1e-9)
    assert clock.local(times[-1], times[-1] + 4) is None
    assert clock.local(0, 2000) == pytest.approx(1999.94)


def test_a_frozen_picture_and_static_are_no_views():
    vetting = Vetting()
    assert vetting.passes(grainy(0, 0)) and vetting.passes(grainy(1, 1))
    for kind, field in (("colour", "color"), ("depth", "depth")):
        assert vetting.passes(grainy(2, 2))
        assert not vetting.passes(replace(grainy(3, 3), **{field: getattr(grainy(2, 2), field)}))
        assert vetting.fault == f"the {kind} image has frozen"
        assert vetting.passes(grainy(4, 4))
    static = np.random.default_rng(0).integers(256, size=(36, 48, 3), dtype=np.uint8)
    assert not vetting.passes(replace(grainy(5, 5), color=static))


def test_a_camera_without_noise_may_repeat_itself():
    vetting, still = Vetting(), grainy(0)
    changed = replace(still, color=still.color.copy())
    changed.color[:5, :5] = 0
    assert all(vetting.passes(frame) for frame in (still, still, changed, changed))


def test_a_fast_unsynchronised_camera_is_paired_and_thinned(client):
    frames = []
    camera = CameraSubscription(client.node, PANDA.camera, frames.append)
    driver = Driver(client, PANDA)
    assert camera.silence(60).startswith("nothing arrives on camera/color/image_raw or")
    for stamp in (*(101 + np.arange(31) / 30), 50.0):
        driver.shoot(stamp, depth_later=0.012)
    assert [f.stamp for f in frames] == pytest.approx([101, 101.2, 101.4, 101.6, 101.8, 102, 50])
    assert [f.depth[0, 0] for f in frames] == pytest.approx(
        [f.stamp % 10 + 1 for f in frames], abs=1e-3
    )


def test_a_fast_real_camera_is_heard_again_after_each_frame(client):
    frames = []
    CameraSubscription(client.node, PANDA.camera, frames.append, ForeignClock())
    driver = Driver(client, PANDA)
    assert client.spin_until(lambda: driver.shoot(time.time()) or len(frames) > 4, 30)
    assert np.diff([frame.stamp for frame in frames]).min() > 0.8 / PANDA.camera.rate


def test_a_wrist_camera_has_the_pose_of_the_images_moment(client):
    seen = []
    sight = Sight(client.node, WRIST, lambda *view: seen.append(view), hardware=False)
    driver = Driver(client, WRIST)
    for start in (100, 20):  # The clock jumps back in between.
        driver.move(start, 0.0)
        driver.shoot(start + 0.025)
        assert (
            sight.silence(60) == "there are no joint states from the moment of the camera's images"
        )
        driver.move(start + 0.1, 0.4)
        assert client.spin_until(lambda: seen, 30)
        frame, joints = seen.pop()
        assert joints.positions["panda_joint1"] == pytest.approx(0.1)
        turned = from_rpy((0, 0, 0), (0, 0, np.degrees(0.1))) @ CameraMount(WRIST).at_home
        assert frame.pose == pytest.approx(turned, abs=1e-6)
    driver.move(23.5, 0.0)
    driver.shoot(20.5)
    assert not seen and "3.0 s older than the joint states" in sight.silence(60)


def test_tf_without_tf2_names_the_field(client, monkeypatch):
    monkeypatch.setitem(sys.modules, "tf2_ros", None)
    with pytest.raises(DocumentError, match=r"^camera\.pose_from: needs tf2_ros"):
        Sight(client.node, with_camera(PANDA, pose_from="tf"), print, hardware=True)


@needs_tf2
@pytest.mark.parametrize("skew", [0, 40])
def test_tf_is_read_at_the_images_moment_and_survives_a_jump_back(client, skew):
    import tf2_ros

    def stamped(parent, child, stamp, x, yaw=0):
        message = TransformStamped(header=header(stamp, parent), child_frame_id=child)
        message.transform.translation.x, q = float(x), message.transform.rotation
        q.x, q.y, q.z, q.w = Rotation.from_euler("z", yaw, degrees=True).as_quat().tolist()
        return message

    tf = Transforms(client.node, "camera.pose_from")
    with pytest.raises(ValueError, match=r"^tf has no pose of optical in base: "):
        tf.at("base", "optical", time.time())
    fixed = tf2_ros.StaticTransformBroadcaster(client.node)
    fixed.sendTransform(stamped("hand", "optical", 0, 0.1, 90))
    moving, began = tf2_ros.TransformBroadcaster(client.node), time.time()

    def error(offset):
        """The hand moves along x at 1 m/s."""
        now = time.time()
        moving.sendTransform(stamped("base", "hand", now + offset, now - began))
        client.spin_once()
        try:
            pose = tf.at("base", "optical", now - 0.2)
        except ValueError:
            return np.inf
        return np.abs(pose - from_rpy((now - 0.2 - began + 0.1, 0, 0), (0, 0, 90))).max()

    for offset in (skew, skew - 30):
        assert client.spin_until(lambda offset=offset: error(offset) < 0.01, 60)
    assert tf.latest("hand", "optical") == pytest.approx(from_rpy((0.1, 0, 0), (0, 0, 90)))
