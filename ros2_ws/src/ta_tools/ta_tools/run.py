"""Run tasks from a file of JSON lines, faster than real time, and print one result line each."""

import argparse
import json
import sys
import traceback
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

from ta_bringup.data import robot_path
from ta_core.documents import DocumentError
from ta_core.errors import ErrorCode, TaskError
from ta_core.instruction import TaskResult
from ta_core.loading import for_good
from ta_core.profile import Profile, load_profile
from ta_core.scene import Scene
from ta_language_planner.reading import GoalReader
from ta_sim.rendering import GraphicsError
from ta_sim.scenes import SceneSpec, parse_scene

from ta_tools.batch import run_task
from ta_tools.launch_arguments import add_launch_arguments, launch_arguments
from ta_tools.parts import PART_ARGUMENTS, Parts, folder, load_parts


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--cases", type=Path, required=True, help='JSON lines with "id", "task" and "scene"'
    )
    parser.add_argument("--seed", type=int, default=0, help="of the camera's noise")
    add_launch_arguments(parser, ("robot", "viewpoint", *PART_ARGUMENTS))


def main(args: argparse.Namespace) -> int:
    results = sys.stdout
    try:
        if args.seed < 0:
            raise DocumentError("--seed cannot be negative")
        lines = args.cases.read_bytes().splitlines()
        profile = load_profile(robot_path(args.robot), args.viewpoint)
        with redirect_stdout(sys.stderr):
            reader, parts = _load(profile, args)
            for number, line in enumerate(lines, 1):
                if line.strip():
                    answer = run_line(profile, reader, line, number, args.seed, parts)
                    print(json.dumps(answer), file=results, flush=True)
    except (OSError, DocumentError, GraphicsError, TaskError) as error:
        print(error, file=sys.stderr)
        return 2
    return 0


@for_good()
def _load(profile: Profile, args: argparse.Namespace) -> tuple[GoalReader, Parts]:
    # Torch takes seconds to import, which a mistyped path should not have to wait for.
    import torch
    from ta_language_planner.reader import Reader

    # As in the nodes. On a busy machine, more threads only wait for one another.
    torch.set_num_threads(1)
    parts = load_parts(profile, launch_arguments(args))
    return Reader.load(folder(args.planner_weights)), parts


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
