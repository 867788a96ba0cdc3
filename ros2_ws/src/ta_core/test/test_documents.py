import pytest
from ta_bringup.data import robot_path
from ta_core.documents import DocumentError, read_document, write_document
from ta_core.profile import load_profile

PANDA = robot_path("panda").read_text()


def test_a_second_section_does_not_undo_the_first_ones_keep_out_boxes(tmp_path):
    boxes = "safety:\n  keep_out: [{x: [0.6, 0.9], y: [0.4, 0.6], z: [0, 0.5]}]\n"
    (path := tmp_path / "mine.yaml").write_text(boxes + PANDA)
    with pytest.raises(DocumentError, match=r"mine\.yaml: .*'safety' is given twice"):
        load_profile(path)


@pytest.mark.parametrize("name", ["a.json", "a.JSON", "a.yaml"])
def test_a_key_may_not_be_given_twice_at_any_depth(tmp_path, name):
    (path := tmp_path / name).write_text('{"objects": [{"size": 0.1, "size": 0.2}]}')
    with pytest.raises(DocumentError, match="'size' is given twice"):
        read_document(path)


def test_a_merged_key_may_be_overridden(tmp_path):
    (path := tmp_path / "a.yaml").write_text("a: &a {x: 1, y: 2}\nb: {<<: *a, y: 3}")
    assert read_document(path)["b"] == {"x": 1, "y": 3}


def test_a_newer_version_is_named_before_its_unknown_keys(tmp_path):
    (path := tmp_path / "new.yaml").write_text(PANDA.replace("version: 1", "version: 2\nlegs: 4"))
    with pytest.raises(DocumentError, match="version: is 2, and this release reads only 1"):
        load_profile(path)


def test_what_is_written_reads_back(tmp_path):
    fields = {"name": "caf\u00e9: no", "position": [1e-05, 0.5]}
    write_document(path := tmp_path / "new/a.yaml", fields, "Two\nlines")
    assert read_document(path) == fields
