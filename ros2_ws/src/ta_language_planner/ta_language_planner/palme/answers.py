"""Questions about the scene. What the model cannot answer, or is unsure of, is declined."""

import re
from dataclasses import dataclass

from ta_core import captioner
from ta_core.errors import ErrorCode
from ta_core.instruction import Outcome
from ta_core.tokens import Tokens
from ta_core.workspace import Workspace

from ta_language_planner.palme.sentence import SCENE, Prompt, Writer, quoted
from ta_language_planner.palme.steps import spoken

DECLINED, MISSING, AMBIGUOUS = "unknown", "absent", "unclear"
"""What the model says in place of an answer."""
MAX_QUESTION_LENGTH = 300
SURE_ABOVE = 0.8
LONGEST = 160
"""Tokens enough to describe a full table."""
HELP = (
    "Ask about colours, counts, where something is, what is on what, what I see, "
    "or whether a move that you name worked. `./ta do --dry-run` tells whether I can make a move."
)
_REFERRAL = re.compile(r"#(\d+)")


@dataclass(frozen=True)
class Answer(Outcome):
    confidence: float = 0.0
    answered_by: str = ""


def question_text(question: str) -> str:
    return f"question {quoted(question)} answer"


def objection(question: str) -> Answer | None:
    """What is wrong with a question, as far as that shows without a model."""
    if not question.strip():
        return Answer(ErrorCode.BAD_INPUT, f"The question is empty. {HELP}")
    if len(question) > MAX_QUESTION_LENGTH:
        message = (
            f"The question has {len(question):,} characters. Shorten it to {MAX_QUESTION_LENGTH}."
        )
        return Answer(ErrorCode.BAD_INPUT, message)
    return None


def answer(model: Writer, question: str, view: Tokens, area: Workspace) -> Answer:
    scene = view.scene
    if fault := objection(question):
        return fault
    if not scene.objects:
        return Answer(ErrorCode.NO_SUCH_OBJECT, "I see nothing on the table.")
    written = model.write(Prompt(f"{SCENE} {question_text(question)}", (view,), LONGEST))
    told = "; ".join(map(spoken, written.text.rstrip(" ;").split(";"))).removesuffix(" and")
    if told == DECLINED or ":" not in written.text:
        return Answer(ErrorCode.NOT_UNDERSTOOD, f"I cannot answer that. {HELP}")
    if written.confidence < SURE_ABOVE:
        return Answer(ErrorCode.NOT_UNDERSTOOD, f"I am not sure, so I will not guess. {HELP}")
    if told in (MISSING, AMBIGUOUS):
        code, fault_words = (
            (ErrorCode.NO_SUCH_OBJECT, "I see no such object")
            if told == MISSING
            else (ErrorCode.AMBIGUOUS, "More than one object fits that")
        )
        return Answer(code, f"{fault_words}. On the table: {captioner.inventory(scene)}.")
    told = _REFERRAL.sub(lambda found: captioner.name(scene[int(found[1])], scene, area), told)
    told = told.replace(" ,", ",")
    return Answer(ErrorCode.NONE, f"{told[:1].upper()}{told[1:]}.", confidence=written.confidence)
