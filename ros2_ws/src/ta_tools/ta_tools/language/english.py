"""General English: kept by distilling from the untuned model, and measured as perplexity."""

import math
from pydoc_data.topics import topics
from statistics import fmean

import torch
from peft import PeftModel
from transformers import PreTrainedModel, PreTrainedTokenizerBase

_LENGTH = 48
_OPENINGS = "The In A It We When I After This She He They There If You One My How For At".split()  # noqa: SIM905


@torch.no_grad()
def own_prose(
    model: PreTrainedModel, tokenizer: PreTrainedTokenizerBase, count: int
) -> torch.Tensor:
    """(count, tokens) of text sampled from the model itself, so that no corpus is needed."""
    firsts = [tokenizer.encode(_OPENINGS[k % len(_OPENINGS)])[-1:] for k in range(count)]
    prompts = torch.tensor(firsts, device=model.device)
    return model.generate(  # type: ignore[operator]
        prompts,
        attention_mask=torch.ones_like(prompts),
        do_sample=True,
        top_k=100,
        min_new_tokens=_LENGTH,
        max_new_tokens=_LENGTH,
        pad_token_id=tokenizer.eos_token_id,
    )


def drift(model: PeftModel, prose: torch.Tensor) -> torch.Tensor:
    """The mean KL divergence from the untuned model's next-token distribution."""
    with torch.no_grad(), model.disable_adapter():
        untuned = model(prose).logits.float().log_softmax(-1).flatten(0, 1)
    tuned = model(prose).logits.float().log_softmax(-1).flatten(0, 1)
    return torch.nn.functional.kl_div(tuned, untuned, log_target=True, reduction="batchmean")


@torch.no_grad()
def perplexity(
    model: PreTrainedModel, tokenizer: PreTrainedTokenizerBase, passages: int = 24
) -> float:
    """On prose that people wrote and nothing here trains on: Python's language reference."""
    paragraphs = [
        " ".join(p.split()) for name in sorted(topics) for p in topics[name].split("\n\n")
    ]
    prose = list(dict.fromkeys(p for p in paragraphs if len(p) > 400 and p.count('"') < 5))
    encoded = [
        torch.tensor([tokenizer.encode(p)[:128]], device=model.device) for p in prose[:passages]
    ]
    return math.exp(fmean(float(model(ids, labels=ids).loss) for ids in encoded))
