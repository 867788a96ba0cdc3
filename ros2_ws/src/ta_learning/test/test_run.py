import itertools

import pytest
import torch
from ta_core.errors import TaskError
from ta_learning import run as runs
from ta_learning.run import Run, Schedule


def fit(folder, interrupt_at=None):
    torch.manual_seed(0)
    model = torch.nn.Linear(1, 1)

    def loss(step):
        if step == interrupt_at:
            raise KeyboardInterrupt
        x = torch.tensor([[step % 5 - 2.0]])
        return (model(x) - 3 * x).square().mean()

    Run(folder, {"seed": 0}).fit(model, Schedule(200, 0.2), itertools.count, loss)
    return model.weight.item()


def test_an_interrupted_run_resumes_to_the_same_weights(tmp_path, monkeypatch):
    whole = fit(tmp_path / "whole")
    monkeypatch.setattr(runs, "_CHECKPOINT_SECONDS", 0.0)
    with pytest.raises(KeyboardInterrupt):
        fit(tmp_path / "parts", interrupt_at=20)
    assert fit(tmp_path / "parts", interrupt_at=10) == whole == pytest.approx(3, abs=0.01)


def test_another_runs_folder_is_not_overwritten(tmp_path):
    fit(tmp_path)
    with pytest.raises(TaskError, match="other settings"):
        Run(tmp_path, {"seed": 1})
