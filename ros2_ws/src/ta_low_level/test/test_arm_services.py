"""`home` and `open_gripper` of the running node, with the simulator and perception."""

from dataclasses import replace

from rclpy.action import ActionClient
from std_srvs.srv import Trigger
from ta_bringup.nodes import simulated_stack
from ta_core.errors import ErrorCode
from ta_interfaces import msg
from ta_interfaces.action import FollowInstruction
from ta_ros.action_client import SentGoal
from ta_tools.client import Client
from ta_tools.probe import PATIENCE, Probe
from ta_tools.processes import Processes, private_domain


def test_a_stopped_arm_drops_its_load_and_goes_home_only_after_resume():
    stack = simulated_stack({"policy": "geometric"})
    packages = ("ta_sim", "ta_perception", "ta_low_level")
    stack = replace(stack, nodes={package: stack.nodes[package] for package in packages})
    with (
        private_domain() as domain,
        Processes(stack, domain),
        Client(stack.namespace, domain) as client,
    ):
        probe = Probe(client, stack.profile)
        low_level = ActionClient(client.node, FollowInstruction, "follow_instruction")
        probe.wait_for(low_level.server_is_ready, "the low level")
        scenes = []
        client.node.create_subscription(msg.Scene, "scene", scenes.append, 1)
        probe.wait_for(lambda: scenes and scenes[-1].objects, "a scene")
        probe.let_pass(0.5)
        home = probe.joints
        assert probe.call(Trigger, "home").success and probe.call(Trigger, "resume").success

        move = msg.Instruction(statement="on(red cube, blue cube)")
        goal = SentGoal(low_level, FollowInstruction.Goal(instruction=move), "It", PATIENCE)
        probe.wait_for(lambda: goal.feedback, "feedback")
        assert "busy" in probe.call(Trigger, "open_gripper").message
        probe.wait_for(lambda: goal.feedback.phase == "carry", "the grasp")
        probe.call(Trigger, "stop")
        probe.wait_for(goal.poll, "the result")
        assert goal.poll().code == ErrorCode.STOPPED
        for service in ("open_gripper", "home"):
            refusal = probe.call(Trigger, service)
            assert not refusal.success and "`resume`" in refusal.message

        probe.call(Trigger, "resume")
        assert probe.call(Trigger, "open_gripper").success
        assert probe.call(Trigger, "home").success
        probe.let_pass(0.2)
        assert probe.distance_from(home) < 0.005
