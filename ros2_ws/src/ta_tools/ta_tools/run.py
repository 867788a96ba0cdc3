"""Run tasks from a file of JSON lines, faster than real time, and print one result line each."""

import argparse
import json
import sys
import traceback
from concurrent.futures.process import BrokenProcessPool
from contextlib import redirect_stdout
from functools import cache, partial
from pathlib import Path
from typing import Any

from ta_bringup.data import robot_path
from ta_core.cores import cores
from ta_core.documents import DocumentError
from ta_core.errors import ErrorCode, TaskError
from ta_core.instruction import TaskResult
from ta_core.loading import for_good
from ta_core.plugins import is_plugin
from ta_core.profile import Profile, load_profile
from ta_core.scene import Scene
from ta_language_planner.reading import GoalReader
from ta_sim.rendering import GraphicsError
from ta_sim.scenes import SceneSpec, parse_scene

from ta_tools.batch import run_task
from ta_tools.launch_arguments import add_launch_arguments
from ta_tools.options import positive_number
from ta_tools.parts import PART_ARGUMENTS, Parts, folder, load_parts
from ta_tools.workers import spread

_ARGUMENTS = ("robot", "viewpoint", *PART_ARGUMENTS)
_MOST_JOBS = 4
_Arguments = tuple[tuple[str, str], ...]
"""Launch arguments, by name."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--cases", type=Path, required=True, help='JSON lines with "id", "task" and "scene"'
    )
    parser.add_argument("--seed", type=int, default=0, help="of the camera's noise")
    parser.add_argument(
        "--jobs",
        type=positive_number,
        metavar="N",
        help=f"cases at a time, in 1 GB each; left out, one a core up to {_MOST_JOBS}",
    )
    add_launch_arguments(parser, _ARGUMENTS)


def main(args: argparse.Namespace) -> int:
    arguments = {name: getattr(args, name) for name in _ARGUMENTS}
    try:
        if args.seed < 0:
            raise DocumentError("--seed cannot be negative")
        lines = enumerate(args.cases.read_bytes().splitlines(), 1)
        cases = [(number, line) for number, line in lines if line.strip()]
        load_profile(robot_path(args.robot), args.viewpoint)  # Refused before torch is imported.
        # A user's own part may keep a state, or fill a GPU.
        usual = 1 if any(map(is_plugin, arguments.values())) else min(cores(), _MOST_JOBS)
        job = partial(_run_case, tuple(arguments.items()), args.seed)
        for answer in spread(job, cases, min(args.jobs or usual, len(cases))):
            print(json.dumps(answer), flush=True)
    except (OSError, BrokenProcessPool, DocumentError, GraphicsError, TaskError) as error:
        print(error, file=sys.stderr)
        return 2
    finally:
        _load.cache_clear()
    return 0


def _run_case(arguments: _Arguments, seed: int, case: tuple[int, bytes]) -> dict[str, Any]:
    number, line = case
    with redirect_stdout(sys.stderr):
        profile, reader, parts = _load(arguments)
        return run_line(profile, reader, line, number, seed, parts)


@cache
@for_good()
def _load(arguments: _Arguments) -> tuple[Profile, GoalReader, Parts]:
    """Once in each process."""
    import torch
    from ta_language_planner.reader import Reader

    # As in the nodes. On a busy machine, more threads only wait for one another.
    torch.set_num_threads(1)
    given = dict(arguments)
    profile = load_profile(robot_path(given["robot"]), given["viewpoint"])
    parts = load_parts(profile, given)
    return profile, Reader.load(folder(given["planner_weights"]), only_to_read=True), parts


def run_line(
    profile: Profile,
    reader: GoalReader,
    line: bytes,
    number: int,
    seed: int = 0,
    parts: Parts | None = None,
) -> dict[str, Any]:
    """The result of one case, however bad. Its id is null if the line's cannot be read."""
    case_id = None
    try:
        case = _decode(line)
        case_id = case.get("id")
        task, spec = _check(case, profile)
    except DocumentError as error:
        return _answer(case_id, TaskResult(ErrorCode.BAD_INPUT, f"line {number}: {error}"))
    try:
        episode = run_task(profile, reader, task, spec, seed, parts=parts)
    except (GraphicsError, DocumentError):
        raise
    except Exception as error:  # A fault in one case must not cost the results of the others.
        traceback.print_exc()
        return _answer(case_id, TaskResult(ErrorCode.NO_RESPONSE, f"Internal error: {error!r}"))
    return _answer(case_id, episode.result, episode.seconds, _positions(spec, episode.final))


def _decode(line: bytes) -> dict[str, Any]:
    try:
        case = json.loads(line)
    except (ValueError, RecursionError) as error:
        raise DocumentError(f"not valid JSON: {error}") from None
    if not isinstance(case, dict):
        raise DocumentError("expected an object with the keys id, task and scene")
    if not isinstance(case.get("id"), int | str | None):
        raise DocumentError("id: expected a whole number or a string")
    return case


def _check(case: dict[str, Any], profile: Profile) -> tuple[str, SceneSpec]:
    if not isinstance(case.get("task"), str):
        raise DocumentError("task: expected a sentence")
    try:
        case["task"].encode()  # JSON can hold half of a surrogate pair, which is not text.
        return case["task"], parse_scene(case.get("scene"), profile.workspace.table)
    except UnicodeEncodeError as error:
        raise DocumentError(f"task: character {error.start + 1} is not valid Unicode") from None
    except DocumentError as error:
        raise DocumentError(f"scene: {error}") from None


def _positions(spec: SceneSpec, truth: Scene) -> dict[str, list[float]]:
    """As in scene files: the centre, or for a bowl or a mesh the centre of its base."""
    points = {o.id: (*o.xy, o.bottom) if o.is_container or o.form else o.position for o in truth}
    return {o.name: [round(v, 5) for v in points[i]] for i, o in enumerate(spec.objects)}


def _answer(
    case_id: Any,
    result: TaskResult,
    seconds: float = 0.0,
    final: dict[str, list[float]] | None = None,
) -> dict[str, Any]:
    return {
        "id": case_id,
        "success": result.success,
        "error_code": int(result.code),
        "message": result.message,
        "subgoals": list(result.subgoals),
        "seconds": round(seconds, 2),
        "final": final or {},
        "decided_by": list(result.decided_by),
        "vetoes": result.vetoes,
    }
