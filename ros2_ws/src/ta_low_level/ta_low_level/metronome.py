"""When the node takes its steps, and what time it is then."""

from collections.abc import Callable

from rosgraph_msgs.msg import Clock
from ta_ros.conversions import to_seconds
from ta_ros.qos import NEWEST, Gate, take
from ta_ros.stack_node import StackNode
from ta_ros.timers import every

from ta_low_level.controller import Controller

_IDLE_PERIOD = 0.2
"""Wall seconds between steps while there is nothing to do. A goal does not wait for one."""


class Metronome:
    """Waking up is most of what a step costs, so an idle node is woken seldom.

    A busy one steps every `Controller.PERIOD` on hardware, and else at every tick of `/clock`.
    """

    def __init__(self, node: StackNode, step: Callable[[], None]) -> None:
        self.simulated = 0.0
        """Seconds on `/clock`, as last heard."""
        self._step, self._hardware, self._gate = step, node.hardware, Gate()
        self._timer = every(node, _IDLE_PERIOD, self._on_timer)
        if not node.hardware:
            # A timer under `use_sim_time` would wake the node twice for each step.
            self._ticks = node.create_subscription(
                Clock, "/clock", self._on_tick, NEWEST, callback_group=self._gate
            )

    def catch_up(self) -> None:
        """Hear the tick that has not woken an idle node."""
        for tick in () if self._hardware else take(self._ticks):
            self.simulated = to_seconds(tick.message.clock)

    def set_pace(self, busy: bool) -> None:
        if busy == self._gate.is_open:
            return
        self._gate.is_open = busy
        if busy and not self._hardware:
            self._timer.cancel()
        else:
            self._timer.timer_period_ns = round(1e9 * (Controller.PERIOD if busy else _IDLE_PERIOD))
            self._timer.reset()

    def _on_timer(self) -> None:
        self.catch_up()
        self._step()

    def _on_tick(self, tick: Clock) -> None:
        self.simulated = to_seconds(tick.clock)
        self._step()
