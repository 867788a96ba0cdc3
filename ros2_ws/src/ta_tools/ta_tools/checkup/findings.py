"""What a check has to say."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Finding:
    level: Literal["ok", "warn", "FAIL"]
    """The stack works despite a warning, and does not despite a failure."""
    subject: str
    text: str
    remedy: str = ""

    def __str__(self) -> str:
        line = f"{self.level:<5} {self.subject:<13} {self.text}"
        return f"{line}\n{'':<19} -> {self.remedy}" if self.remedy else line


def fine(subject: str, text: str) -> Finding:
    return Finding("ok", subject, text)


def warning(subject: str, text: str, remedy: str) -> Finding:
    return Finding("warn", subject, text, remedy)


def failure(subject: str, text: str, remedy: str) -> Finding:
    return Finding("FAIL", subject, text, remedy)
