import pytest
from ta_core.documents import DocumentError
from ta_core.errors import ErrorCode, TaskError
from ta_core.grammar import parse
from ta_core.routines import (
    Routine,
    find_routine,
    list_routines,
    path_for,
    routines_folder,
    save_routine,
)

GOOD = 'version: 1\nname: Set the table\nstatements:\n  - on(red cube, "soup can")\n'


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    routines_folder().mkdir(parents=True)
    return routines_folder()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_routine_is_found_however_it_was_saved_or_said(folder, encoding):
    (folder / "mine.yml").write_bytes(GOOD.replace("\n", "\r\n").encode(encoding))
    for said in ("set the table", " SET  the table!", "set-the-table."):
        assert str(find_routine(said).goal) == 'on(red cube, "soup can")'
    assert find_routine("set the tables") is None
    assert find_routine("?") is None


@pytest.mark.parametrize("name", ["yes", "Tisch decken: größer", "../../up", "片付け", "# 1"])
def test_what_is_saved_is_read_back(folder, name):
    goal = parse('spot("mug", 12 cm, 30.5 cm); in(red cube, bowl) then table(blue cube)')
    routine = Routine(name, goal, path_for(name))
    save_routine(routine, "a note\nof two lines")
    assert routine.path.parent == folder
    assert find_routine(name) == routine


@pytest.mark.parametrize(
    ("text", "field"),
    [
        ("version: 2\nstatements: [x]", "version"),
        ("version: 1\nstatement: [x]", "statement: unknown key"),
        ("version: 1\nstatements: []", "statements"),
        ("version: 1\nstatements:\n- table(red)\n- onn(red, blue)", r"statements\[1\].*'onn'"),
        ("version: 1\nstatements:\n- table(red)\n- then", r"statements\[1\]"),
        ("version: 1\nstatements:\n- undo", r"statements\[0\]"),
        ("version: 1\nstatements:\n- 'table(#3)'", r"statements\[0\].*track id"),
        ("version: 1\nstatements:\n- on: red", r"statements\[0\]"),
        ("{", "not valid YAML"),
    ],
)
def test_a_bad_routine_is_refused_by_file_and_field_and_spares_the_others(folder, text, field):
    (folder / "good.yaml").write_text(GOOD)
    (folder / "tidy-up.yaml").write_text(text)
    with pytest.raises(TaskError, match=f"tidy-up.yaml: {field}") as caught:
        find_routine("tidy up")
    assert caught.value.code == ErrorCode.BAD_INPUT
    good, faults = list_routines()
    assert (good, len(faults)) == ([find_routine("set the table")], 1)


def test_a_name_belongs_to_one_file(folder):
    (folder / "a.yaml").write_text(GOOD)
    with pytest.raises(DocumentError, match="--replace"):
        path_for("set the table!")
    assert path_for("set the table!", replace=True) == folder / "a.yaml"
    with pytest.raises(DocumentError, match="another name"):
        path_for("a", replace=True)
    (folder / "b.yaml").write_text(GOOD)
    with pytest.raises(TaskError, match="same name"):
        find_routine("set the table")
