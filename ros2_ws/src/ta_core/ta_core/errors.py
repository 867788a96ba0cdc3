"""The error codes of results, and the exception that carries one."""

from enum import IntEnum


class ErrorCode(IntEnum):
    """Below 10 are refusals, made before any motion. From 10 up are failures."""

    NONE = 0
    BAD_INPUT = 1
    NOT_UNDERSTOOD = 2
    NO_SUCH_OBJECT = 3
    AMBIGUOUS = 4
    IMPOSSIBLE = 5
    CANCELLED = 10
    GRASP_FAILED = 11
    NO_PATH = 12
    UNSAFE_COMMAND = 13
    OBJECT_LOST = 14
    STALE_SENSOR = 15
    GOAL_NOT_REACHED = 16
    NO_RESPONSE = 17
    STOPPED = 18


class TaskError(Exception):
    """A task or an instruction cannot go on. The message is for the user, and says what to do."""

    def __init__(self, code: ErrorCode, message: str) -> None:
        super().__init__(message)
        self.code = code
        self.message = message

    def __reduce__(self) -> tuple[type, tuple[ErrorCode, str]]:
        """So that it can come back from another process."""
        return TaskError, (self.code, self.message)
