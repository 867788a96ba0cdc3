"""Reading a task that may call for one of the user's routines by its name."""

from ta_core.errors import ErrorCode, TaskError
from ta_core.grammar import parse
from ta_core.routines import find_routine, list_routines, spoken

from ta_language_planner.reading import TOO_LONG, GoalReader, Reading

_STAND_IN = "run the dinner routine"
"""The model does not know the user's routines. It is shown this in place of one's name."""


def read_task(reader: GoalReader, task: str, literally: bool) -> Reading:
    """Raises TaskError for a task of too many steps, or a routine whose file is faulty."""
    if routine := find_routine(task):
        return Reading(str(routine.goal), reader="routine")
    reading, words = reader.read(task, literally), f" {spoken(task)} "
    if reading is TOO_LONG:
        message = "That is more than I can take in at once. Give me up to four steps at a time."
        raise TaskError(ErrorCode.NOT_UNDERSTOOD, message)
    named = [r for r in list_routines()[0] if f" {spoken(r.name)} " in words]
    if not named:
        return reading
    routine = max(named, key=lambda r: len(r.name))
    name, goal = spoken(routine.name), parse(reading.goal)
    if goal.first.name != "routine":
        # A routine called "stack" must not take over "stack the red cube on the blue one".
        if reading.sure and any(t.phrase not in name for t in goal.terms()):
            return reading
        again = reader.read(words.replace(f" {name} ", f" {_STAND_IN} "), literally)
        if not again.goal.startswith("routine"):
            return again if again.goal.startswith("refuse") else reading
        reading = again
    elif not set(goal.first.name_given.split()) <= set(name.split()):
        return reading
    return Reading(str(routine.goal), reading.confidence)
