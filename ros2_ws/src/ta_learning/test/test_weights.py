import pytest
import torch
from ta_core.errors import TaskError
from ta_learning.weights import open_weights, save_weights


def load(folder):
    with open_weights(folder, "line", "lines") as (tensors, config):
        model = torch.nn.Linear(config["inputs"], 1)
        model.load_state_dict(tensors)
    return model


def test_saved_weights_load(tmp_path):
    save_weights(
        tmp_path, "line", {"weight": torch.ones(1, 2), "bias": torch.ones(1)}, {"inputs": 2}
    )
    assert load(tmp_path)(torch.tensor([2.0, 3.0])).item() == 6


@pytest.mark.parametrize(
    ("config", "complaint"),
    [
        ('{"version": 1, "inputs": 3}', "Run `./ta train lines` again"),
        ('{"version": 1}', "do not fit"),
        ('{"version": 2, "inputs": 2}', "its version is 2"),
        ("[]", "its version is None"),
        ("{", "Cannot read"),
    ],
)
def test_weights_that_do_not_fit_are_refused(tmp_path, config, complaint):
    save_weights(tmp_path, "line", torch.nn.Linear(2, 1).state_dict(), {})
    (tmp_path / "line.json").write_text(config)
    with pytest.raises(TaskError, match=complaint):
        load(tmp_path)
