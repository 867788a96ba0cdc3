"""Batch runs through the real simulator, perception, executive and low level."""

import json

import pytest
from ta_bringup.data import robot_path
from ta_core.profile import load_profile
from ta_tools.bench.tasks import KnownGoal
from ta_tools.cli import main
from ta_tools.run import run_line

PROFILE = load_profile(robot_path("panda"))
OBJECTS = [
    {"name": "a", "shape": "cube", "color": "red", "position": [0.45, -0.2, 0.02]},
    {"name": "b", "shape": "cube", "color": "blue", "position": [0.55, 0.0, 0.02]},
    {"name": "c", "shape": "bowl", "color": "green", "position": [0.42, 0.19, 0.0]},
]


def line(**changes):
    case = {"id": 7, "task": "stack red on blue", "scene": {"objects": OBJECTS}, **changes}
    return json.dumps(case).encode()


def answer(text, goal="on(red cube, blue cube)"):
    return run_line(PROFILE, KnownGoal(goal), text, 3)


def test_a_case_is_carried_out_and_repeats_exactly():
    result = answer(line())
    assert (result["id"], result["success"], result["error_code"]) == (7, True, 0)
    assert len(result["subgoals"]) == 1
    assert result["final"]["a"] == pytest.approx([0.55, 0, 0.06], abs=0.004)
    assert result["final"]["c"] == [0.42, 0.19, 0]
    assert answer(b"\xef\xbb\xbf" + line()) == result


def test_a_refusal_moves_nothing():
    result = answer(line(), "on(pink cube, blue cube)")
    assert (result["success"], result["error_code"]) == (False, 3)
    for item in OBJECTS:
        assert result["final"][item["name"]] == pytest.approx(item["position"], abs=1e-4)


@pytest.mark.parametrize(
    ("text", "case_id", "cause"),
    [
        (b"{", None, "not valid JSON"),
        (b"\x80", None, "not valid JSON"),
        (b"[1]", None, "expected an object"),
        (line(id=float("nan")), None, "id:"),
        (line(task=None), 7, "task:"),
        (line(task="put \ud800"), 7, "task: character 5"),
        (line(scene=None), 7, "scene: expected a mapping"),
        (line(scene={"objects": [{**OBJECTS[0], "color": "x"}]}), 7, "scene: objects[0].color"),
    ],
)
def test_a_bad_line_is_answered_with_its_cause(text, case_id, cause):
    result = answer(text)
    assert (result["id"], result["success"], result["error_code"]) == (case_id, False, 1)
    assert result["message"].startswith(f"line 3: {cause}")


def test_standard_output_holds_one_result_for_each_case(tmp_path, capsys, monkeypatch):
    def noisy_load(_, only_to_read):
        print("loading")
        return KnownGoal("on(pink cube, blue cube)")

    monkeypatch.setattr("ta_language_planner.reader.Reader.load", noisy_load)
    cases = tmp_path / "cases.jsonl"
    cases.write_bytes(b"\r\n".join([line(id=0), b"{", b"", line(id="last")]))
    assert main(["run", "--cases", str(cases), "--jobs", "1"]) == 0
    results = [json.loads(text) for text in capsys.readouterr().out.splitlines()]
    assert [(r["id"], r["error_code"]) for r in results] == [(0, 3), (None, 1), ("last", 3)]


def test_several_jobs_give_the_same_lines_as_one(tmp_path, capfd):
    cases = tmp_path / "cases.jsonl"
    cases.write_bytes(b"\n".join([line(id=0), b"{", line(id=2, task="put blue in the bowl")]))
    printed = []
    for jobs in "12":
        assert main(["run", "--cases", str(cases), "--jobs", jobs]) == 0
        printed.append([json.loads(text) for text in capfd.readouterr().out.splitlines()])
    assert printed[0] == printed[1]
    assert [(r["id"], r["error_code"]) for r in printed[1]] == [(0, 0), (None, 1), (2, 0)]


def test_weights_that_the_jobs_cannot_read_are_one_line(tmp_path, capfd):
    (cases := tmp_path / "cases.jsonl").write_bytes(line() + b"\n" + line())
    assert main(["run", f"--cases={cases}", "--jobs=2", f"--policy-weights={tmp_path}"]) == 2
    out, err = capfd.readouterr()
    assert (out, err.count("\n")) == ("", 1) and str(tmp_path) in err


def test_a_missing_file_is_one_line_on_standard_error(tmp_path, capsys):
    assert main(["run", "--cases", str(tmp_path / "absent.jsonl")]) == 2
    out, err = capsys.readouterr()
    assert (out, err.count("\n")) == ("", 1)
    assert "absent.jsonl" in err


def test_behind_a_tower_it_chooses_a_place_that_the_camera_can_confirm():
    tower = [
        {"name": color, "shape": "cube", "color": color, "position": [0.52, 0, 0.02 + 0.04 * level]}
        for level, color in enumerate(["blue", "green", "yellow", "purple", "pink"])
    ]
    result = answer(line(scene={"objects": [OBJECTS[0], *tower]}), "behind(red, blue)")
    x, y, _ = result["final"]["a"]
    assert result["success"] and abs(y) < 0.52 - x < 0.15
