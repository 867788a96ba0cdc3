"""A survey as JSON, and as one HTML page that needs no other file."""

from base64 import b64encode
from importlib import resources
from typing import Any

import jinja2

from ta_tools.bags.segments import Segment, Survey

VERSION = 1


def as_document(found: Survey, robot: str) -> dict[str, Any]:
    """Times are in seconds from `start_stamp`, the stamp of the first joint state."""

    def since(time: float) -> float:
        return round(min(max(time, found.start), found.end) - found.start, 3)

    return {
        "version": VERSION,
        "bag": str(found.bag).encode(errors="replace").decode(),
        "robot": robot,
        "source": "world model" if found.views else "joint states",
        "start_stamp": found.start,
        "seconds": since(found.end),
        "boundaries": list(map(since, found.boundaries)),
        "segments": [
            {"start": since(s.start), "end": since(s.end), "skill": s.skill, "caption": s.caption}
            | _details(s)
            for s in found.segments
        ],
        "surprises": list(map(since, found.surprises)),
        "tasks": [
            {"start": since(t.start), "end": since(t.end), "sentence": t.sentence, "goal": t.goal}
            for t in found.tasks
        ],
        "notes": [note.encode(errors="replace").decode() for note in found.notes],
    }


def as_page(found: Survey, robot: str) -> str:
    environment = jinja2.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    template = resources.files("ta_tools.bags.segmenting").joinpath("page.html").read_text("utf-8")
    pictures = [[b64encode(jpeg).decode() for jpeg in s.pictures] for s in found.segments]
    return environment.from_string(template).render(as_document(found, robot), pictures=pictures)


def _details(segment: Segment) -> dict[str, Any]:
    if not (change := segment.change):
        return {}
    ends = change.before[change.moved.id], change.moved
    source, target = ([round(value, 4) for value in item.position] for item in ends)
    return {
        "statement": str(change.statement),
        "object": {"id": change.moved.id, "name": segment.name, "from": source, "to": target},
    }
