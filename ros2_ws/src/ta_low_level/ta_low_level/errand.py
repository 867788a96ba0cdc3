"""The steps of one instruction: look, let the policy choose a skill, use it, and get clear."""

from ta_core import captioner
from ta_core.checker import unmet
from ta_core.errors import ErrorCode, TaskError
from ta_core.instruction import Instruction
from ta_core.scene import Scene

from ta_low_level.chooser import Choice, VetoedError
from ta_low_level.control.robot import Action, Robot
from ta_low_level.policies import Policy
from ta_low_level.skills.blind import home_over_the_unseen
from ta_low_level.skills.pick_and_place import put_down
from ta_low_level.skills.straight import without_load


class Errand:
    """Its actions raise TaskError, and leave it to the controller to make the arm safe."""

    def __init__(self, robot: Robot, policy: Policy) -> None:
        self.decided_by: tuple[str, ...] = ()
        """Empty until the policy has chosen, or has had all its moves vetoed."""
        self.vetoes = 0
        self._robot, self._policy = robot, policy

    def let_go(self) -> Action[None]:
        robot = self._robot
        yield from robot.steady()
        yield from robot.move_fingers(robot.profile.hand.max_opening)

    def carry_out(self, instruction: Instruction) -> Action[None]:
        robot = self._robot
        yield from robot.steady()
        yield from robot.check_hand_is_empty()
        if not instruction.statement.strip():
            yield from self.get_clear()
            return
        if robot.grip or not robot.at_home:
            # An instruction that makes no sense must not set the arm moving.
            scene = self._obstacles((yield from robot.look()))
            scene = scene.with_objects(robot.grip.item) if robot.grip else scene
            yield from self._choose(instruction, scene)
            yield from self.get_clear()
        scene = yield from robot.look()
        choice = yield from self._choose(instruction, scene)
        yield from choice.skill(robot, scene, choice.placed)
        if choice.unproven:
            area = robot.profile.workspace
            for fact in unmet(choice.unproven, (yield from robot.look()), area):
                message = f"That move did not get {captioner.describe(fact, scene, area)}."
                raise TaskError(ErrorCode.GOAL_NOT_REACHED, f"{message} Try again.")

    def _choose(self, instruction: Instruction, scene: Scene) -> Action[Choice]:
        robot = self._robot
        try:
            choice = yield from robot.plan(self._policy.choose, instruction, scene, robot.profile)
        except VetoedError as error:
            self.decided_by, self.vetoes = (self._policy.name,), error.vetoes
            raise
        self.decided_by, self.vetoes = (choice.decided_by or self._policy.name,), choice.vetoes
        return choice

    def get_clear(self) -> Action[None]:
        """Put down whatever is held, and go home."""
        robot = self._robot
        yield from robot.steady()
        if robot.at_home and not robot.grip:
            return
        view = yield from robot.look()
        scene = self._obstacles(view)
        # A wrist camera reports nothing until it has been at home.
        if robot.profile.camera.mount and not (view.arm_clear or view.objects):
            yield from home_over_the_unseen(robot, view)
        elif robot.grip:
            yield from put_down(robot, scene, robot.grip)
        else:
            yield from robot.go_home(scene)

    def _obstacles(self, view: Scene) -> Scene:
        robot = self._robot
        if robot.grip and not robot.fingers.hold(robot.grip):
            robot.grip = None
        return without_load(robot, view)
