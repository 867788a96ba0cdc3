"""Finding a model's files, against a hub on this machine that never answers."""

import os
import socket
import subprocess
import sys

import pytest
from ta_learning.hub import SIGLIP

FIND = """
import sys
from ta_core.errors import TaskError
from ta_learning import hub
hub._PATIENCE = 0.1
try:
    print(hub.model_folder(sys.argv[1]))
except TaskError as error:
    sys.exit(error.message)
"""


@pytest.fixture
def hub():
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        yield server


def find(name, hub, cache):
    """In a process of its own, since the hub's client reads its settings at import."""
    settings = {
        "HF_ENDPOINT": f"http://127.0.0.1:{hub.getsockname()[1]}",
        "HF_HUB_CACHE": str(cache),
        "HF_HUB_OFFLINE": "0",
        "no_proxy": "127.0.0.1",
    }
    command = [sys.executable, "-c", FIND, name]
    return subprocess.run(
        command, env=os.environ | settings, capture_output=True, text=True, timeout=120
    )


def cached(cache, *files):
    model, commit = cache / f"models--{SIGLIP.replace('/', '--')}", "0" * 40
    snapshot = model / "snapshots" / commit
    snapshot.mkdir(parents=True)
    (model / "refs").mkdir()
    (model / "refs/main").write_text(commit)
    for name in files:
        (snapshot / name).touch()
    return snapshot


def test_a_model_on_disk_is_found_without_calling_the_hub(hub, tmp_path):
    snapshot = cached(tmp_path, "config.json", "model.safetensors")
    assert find(SIGLIP, hub, tmp_path).stdout == f"{snapshot}\n"
    with pytest.raises(BlockingIOError):
        hub.accept()


def test_half_a_model_and_a_silent_hub_get_one_line(hub, tmp_path):
    cached(tmp_path, "config.json")
    [line] = find(SIGLIP, hub, tmp_path).stderr.splitlines()
    assert SIGLIP in line
    assert "timed out" in line
    assert "./ta setup" in line
