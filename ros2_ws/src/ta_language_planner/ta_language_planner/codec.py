"""Tasks and goals as a language model's tokens, and which tokens the grammar allows next."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from ta_core.grammar import END, FREE_WORD, next_words, split_words

if TYPE_CHECKING:
    from transformers import PreTrainedTokenizerBase


class Branch(NamedTuple):
    """One way to read the tokens so far: whole words, and the tokens that the last still needs."""

    words: tuple[str, ...] = ()
    pending: tuple[int, ...] = ()


def plain(task: str) -> str:
    """Lower case, single spaces, and one form for each character."""
    return " ".join(unicodedata.normalize("NFKC", task).replace("\u2019", "'").lower().split())


class Codec:
    def __init__(self, tokenizer: "PreTrainedTokenizerBase") -> None:
        self._tokenizer = tokenizer
        self.spell = lru_cache(maxsize=4096)(self._spell)
        self.end: int = tokenizer.eos_token_id
        self.blank = self.spell("?")[-1]
        """Stands in for goal tokens not yet written, when the model drafts ahead."""

    def prompt(self, task: str, literally: bool = False) -> list[int]:
        cue = "Exact\nGoal" if literally else "Goal"
        # A special token's name in the user's text stays text.
        return self._tokenizer.encode(f"Task: {plain(task)}\n{cue}:", split_special_tokens=True)

    def goal(self, text: str) -> list[int]:
        return [token for word in (*split_words(text), END) for token in self.spell(word)]

    def choices(self, branches: Iterable[Branch], names: frozenset[str]) -> dict[int, list[Branch]]:
        """Each token that may come next, and where it leads. `names` may stand inside quotes."""
        found: dict[int, list[Branch]] = defaultdict(list)
        for words, pending in branches:
            if pending:
                found[pending[0]].append(Branch(words, pending[1:]))
                continue
            allowed = next_words(words)
            for word in sorted(
                (allowed | names) - {FREE_WORD} if FREE_WORD in allowed else allowed
            ):
                first, *rest = self.spell(word)
                found[first].append(Branch((*words, word), tuple(rest)))
        return found

    def _spell(self, word: str) -> tuple[int, ...]:
        if word == END:
            return (self.end,)
        text = word if word.isdigit() else f" {word}"
        return tuple(self._tokenizer.encode(text, add_special_tokens=False))
