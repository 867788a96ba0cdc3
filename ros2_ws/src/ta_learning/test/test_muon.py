import pytest
import torch
from ta_learning import muon


@pytest.mark.parametrize(("dtype", "tolerance"), [(torch.bfloat16, 1e-6), (torch.float32, 5e-3)])
@pytest.mark.parametrize("shape", [(8, 24), (24, 8)])
def test_it_takes_the_steps_of_torchs_own_in_either_number_type(
    shape, dtype, tolerance, monkeypatch
):
    monkeypatch.setattr(muon, "fastest_dtype", lambda _: dtype)
    torch.manual_seed(0)
    ours = torch.randn(shape, requires_grad=True)
    theirs = ours.detach().clone().requires_grad_()
    optimisers = (
        muon.Muon([{"params": [ours], "lr": 0.1}], weight_decay=0.01),
        torch.optim.Muon([theirs], 0.1, 0.01, momentum=0.9, adjust_lr_fn="match_rms_adamw"),
    )
    for _ in range(3):
        ours.grad = theirs.grad = torch.randn(shape)
        for optimiser in optimisers:
            optimiser.step()
    torch.testing.assert_close(ours, theirs, atol=tolerance, rtol=0)
