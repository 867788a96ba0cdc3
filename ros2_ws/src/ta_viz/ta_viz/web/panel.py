"""The controls and the text beside the 3D view. Whatever came from a user is escaped."""

from collections.abc import Callable
from html import escape
from itertools import count

import numpy as np
import viser
from numpy.typing import NDArray
from ta_core.instruction import Progress

from ta_viz.markers import STATES

_PICTURE_WIDTH = 320


class Panel:
    def __init__(self, server: viser.ViserServer, press: Callable[[str, str], None]) -> None:
        """`press` is handed a button's label and the text in the box, in one of viser's threads."""
        gui = server.gui
        gui.configure_theme(
            control_layout="fixed", control_width="large", show_logo=False, show_share_button=False
        )

        def group(*labels: str) -> viser.GuiButtonGroupHandle:
            buttons = gui.add_button_group("", labels)
            buttons.on_click(lambda event: press(event.target.value, box.value))
            return buttons

        gui.add_button("Stop", color="red").on_click(lambda _: press("Stop", ""))
        box = gui.add_text("Task or question", "", multiline=True)
        group("Do", "Plan", "Ask", "Cancel")
        group("Resume", "Home", "Open gripper")
        self._reply, self._subgoals = gui.add_html(""), gui.add_html("")
        self._numbers = count()
        self._answers = group("Yes", "No")
        self._answers.visible = False
        self._picture = gui.add_image(np.zeros((1, 4, 3), np.uint8), label="Camera", format="jpeg")

    def say(self, text: str, good: bool | None = None) -> None:
        """`good` is left out while the answer is still to come."""
        state = {None: "pending", True: "good", False: "bad"}[good]
        marks = f'id="reply" data-number="{next(self._numbers)}" data-state="{state}"'
        color = "#c62828" if state == "bad" else ""
        self._reply.content = _block(f"<b {marks}>{escape(text)}</b>", color)

    def show_progress(self, progress: Progress) -> None:
        items = "".join(
            f"<li>{escape(s.instruction.text)} <i>({STATES[s.state][0]})</i></li>"
            for s in progress.subgoals
        )
        question = progress.proposal and f"<b>May I {escape(progress.proposal)}?</b>"
        goal = f"<code>{escape(progress.goal)}</code>"
        listing = f'<ol id="subgoals">{items}</ol>'
        self._subgoals.content = _block(f"{escape(progress.task)}<br>{goal}{listing}{question}")
        self._answers.visible = bool(progress.proposal)

    def show_picture(self, color: NDArray[np.uint8]) -> None:
        step = max(color.shape[1] // _PICTURE_WIDTH, 1)
        self._picture.image = color[::step, ::step]


def _block(html: str, color: str = "") -> str:
    style = f"padding: 0.3em 0.8em; font-size: 0.85em; overflow-wrap: anywhere; color: {color}"
    return f'<div style="{style}">{html}</div>'
