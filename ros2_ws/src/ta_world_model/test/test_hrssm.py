"""The HRSSM's mathematics, on untrained models."""

from dataclasses import replace

import pytest
import torch
from ta_world_model.hrssm import HRSSM, Config, Objective
from ta_world_model.hrssm.boundaries import bernoulli_kl, limit_prior, straight_through
from ta_world_model.hrssm.layers import Gaussian
from torch import nn
from torch.distributions import Bernoulli, Normal, kl_divergence
from torch.testing import assert_close

CONFIG = Config(6, 2, 3, abstract_size=4, state_size=3, belief_size=16, window=3)
FLAT = replace(CONFIG, abstract_size=0, abstract_action_size=0)


@pytest.fixture
def inputs():
    """Observations, actions and abstract actions: 4 sequences of 12 frames with 3 slots."""
    torch.manual_seed(0)
    return 3 * torch.randn(4, 12, 3, 6), torch.randn(4, 12, 1, 2), torch.randn(4, 12, 3, 3)


@pytest.fixture
def model(inputs):
    """Shifted so that q(m) and p(m) each fire on about half of the frames."""
    model = HRSSM(CONFIG, nn.Identity(), nn.Identity()).eval()
    with torch.no_grad():
        model.posterior.boundary[-1].bias -= model.observe(*inputs)[0].boundary_logit.mean()
        model.frames.head[-1].bias[0] -= model.observe(*inputs)[0].prior_boundary_logit.mean()
    return model


def test_one_frame_at_a_time_equals_the_whole_sequence(model, inputs):
    whole, memory = model.observe(*inputs)[0], None
    for time in range(12):
        live, memory = model.observe(*(part[:, time, None] for part in inputs), memory)
        assert_close(live.latents.at(0), whole.latents.at(time), atol=1e-4, rtol=1e-4)
        for one, every in zip(live[1:], whole[1:], strict=True):
            assert_close(one[:, 0], every[:, time], atol=1e-3, rtol=1e-3)


def test_z_changes_and_costs_only_at_boundaries(model, inputs):
    trace = model.observe(*inputs)[0]
    fired = trace.latents.boundary[..., 0] > 0.5
    assert fired[:, 0].all() and 0.2 < fired[:, 1:].float().mean() < 0.8
    assert torch.equal(trace.latents.abstract.diff(dim=1).ne(0).any(-1), fired[:, 1:])
    assert torch.equal(trace.abstract_kl > 0, fired)


def test_a_slot_is_untouched_by_the_others(model, inputs):
    together = model.observe(*inputs)[0].latents
    alone = model.observe(*(part[:, :, :1] for part in inputs))[0].latents
    assert_close([part[:, :, :1] for part in together], list(alone), atol=1e-4, rtol=1e-4)


def test_actions_do_not_move_boundaries(model, inputs):
    seen, actions, orders = inputs
    logits = [model.observe(seen, k * actions, k * orders)[0].boundary_logit for k in (1, -1)]
    assert torch.equal(*logits)


def test_imagination_uses_the_priors_that_training_fits(model, inputs):
    _, actions, orders = inputs
    trace = model.observe(*inputs)[0]
    before, after = trace.latents.at(5), trace.latents.at(6)
    fired = after.boundary[..., 0] > 0.5
    jumped, stepped = (
        model.jump(before, orders[:, 6]),
        model.step(before, actions[:, 6], orders[:, 6]),
    )
    ends = stepped.boundary[..., 0] > 0.5
    assert torch.equal(ends, trace.prior_boundary_logit[:, 6] > 0)
    assert fired.any() and ends.any() and (~ends & ~fired).any()
    assert_close(jumped.abstract_belief[fired], after.abstract_belief[fired])
    assert_close(stepped.belief[~ends & ~fired], after.belief[~ends & ~fired])
    assert_close(stepped.abstract, torch.where(ends[..., None], jumped.abstract, before.abstract))


def test_a_jump_reads_the_abstract_action_and_not_s(model, inputs):
    latents, order = model.observe(*inputs)[1].latents, inputs[2][:, 0]
    blind = latents._replace(state=0 * latents.state, belief=0 * latents.belief)
    assert_close(model.jump(blind, order), model.jump(latents, order))
    assert not torch.allclose(
        model.jump(latents, -order).abstract, model.jump(latents, order).abstract
    )


def test_the_flat_rssm_has_one_segment_and_cannot_jump(inputs):
    flat = HRSSM(FLAT, nn.Identity(), nn.Identity())
    trace, memory = flat.observe(*inputs[:2])
    assert trace.latents.boundary[:, 1:].sum() == 0
    assert_close(Objective().loss(trace, torch.zeros(4, 12, 3)), trace.state_kl.mean())
    with pytest.raises(ValueError, match="no segments"):
        flat.jump(memory.latents)


def test_noisy_imagination_gives_several_futures_around_the_likeliest(model, inputs):
    latents, order = model.observe(*inputs)[1].latents, inputs[2][:, 0]
    futures = torch.stack([model.jump(latents, order, noisy=True).abstract for _ in range(200)])
    assert futures.std(0).min() > 0.05
    assert_close(futures.mean(0), model.jump(latents, order).abstract, atol=0.2, rtol=0)


def test_the_loss_reaches_every_weight(model, inputs):
    trace = model.train().observe(*inputs)[0]
    Objective().loss(trace, torch.zeros(4, 12, 3), 0.5).backward()
    assert all(0 < weight.grad.abs().sum() < torch.inf for weight in model.parameters())


def test_a_missing_action_is_named(model, inputs):
    with pytest.raises(ValueError, match="action of size 3"):
        model.observe(*inputs[:2])


def test_the_limits_forbid_a_fourth_segment_and_end_a_long_one():
    boundary = torch.tensor([1.0, 0, 0, 0, 1, 1, 0, 0, 0]).view(1, -1, 1)
    prior = limit_prior(torch.zeros_like(boundary), boundary, max_segments=3, max_length=3)
    assert prior.sigmoid().flatten().tolist() == pytest.approx(
        [0.5, 0.5, 0.5, 0.999, 0.999, 0.5, 0.001, 0.001, 0.999], abs=1e-6
    )
    assert not limit_prior(torch.zeros_like(boundary), boundary, None, None).any()


def test_straight_through_samples_are_binary_unbiased_and_differentiable():
    torch.manual_seed(0)
    logit = torch.ones(20_000, requires_grad=True)
    sample = straight_through(logit, 0.5)
    sample.sum().backward()
    assert set(sample.tolist()) == {0, 1} and logit.grad.mean() > 0.1
    assert sample.mean().item() == pytest.approx(0.731, abs=0.01)


def test_divergences_agree_with_torch():
    torch.manual_seed(0)
    q, p = Gaussian.of(torch.randn(5, 8)), Gaussian.of(torch.randn(5, 8))
    assert_close(q.kl(p), kl_divergence(Normal(*q), Normal(*p)).sum(-1))
    expected = kl_divergence(Bernoulli(logits=q.mean), Bernoulli(logits=p.mean))
    assert_close(bernoulli_kl(q.mean, p.mean), expected)
