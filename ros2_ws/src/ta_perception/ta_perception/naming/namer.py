"""From a user's phrases to the things that they mean."""

from collections.abc import Mapping, Sequence
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from ta_core.errors import ErrorCode, TaskError
from ta_core.loading import for_good

from ta_perception.naming import matching, saved
from ta_perception.naming.glimpse import Glimpse
from ta_perception.naming.matching import Looks, Verdict
from ta_perception.naming.tints import tints

if TYPE_CHECKING:
    from ta_perception.naming.siglip import Siglip

MAX_PHRASES, MAX_PHRASE_LENGTH = 100, 200


def check_phrases(phrases: Sequence[str]) -> None:
    """Raises TaskError."""
    if len(phrases) > MAX_PHRASES:
        raise TaskError(ErrorCode.BAD_INPUT, f"Ask for at most {MAX_PHRASES} phrases at once.")
    for phrase in phrases:
        if len(phrase) > MAX_PHRASE_LENGTH or not saved.key(phrase):
            message = f"A phrase needs a word, and at most {MAX_PHRASE_LENGTH} characters."
            raise TaskError(ErrorCode.BAD_INPUT, message)


class Namer:
    """The model is loaded on first need, and sees each glimpse once. Methods raise TaskError."""

    def __init__(self) -> None:
        self._seen: WeakKeyDictionary[Glimpse, Looks] = WeakKeyDictionary()
        self._read = lru_cache(256)(lambda phrase: self._model.read([phrase])[0])

    def find(
        self, phrases: Sequence[str], glimpses: Mapping[int, Glimpse]
    ) -> dict[str, tuple[int, ...]]:
        """For each phrase, the ids of all that it fits, the best first."""
        check_phrases(phrases)
        ids = list(glimpses)
        if not (phrases and ids):
            return dict.fromkeys(phrases, ())
        verdicts = {phrase: self.judge(phrase, list(glimpses.values())) for phrase in phrases}
        return {phrase: tuple(ids[k] for k in v.fitting()) for phrase, v in verdicts.items()}

    def judge(self, phrase: str, glimpses: Sequence[Glimpse]) -> Verdict:
        """A name that the user has given comes before whatever else its words may mean."""
        views, vocabulary = saved.saved_views(phrase), self._model.vocabulary
        things = self._looks(glimpses)
        if views:
            return matching.recognize(self._looks(views), things, vocabulary)
        text = saved.key(phrase)
        return matching.judge(text, self._read(text), things, vocabulary)

    def remember(self, object_id: int, name: str, glimpses: Mapping[int, Glimpse]) -> None:
        """From now on, and after a restart, `name` means whatever looks like that object."""
        if object_id not in glimpses:
            raise TaskError(ErrorCode.NO_SUCH_OBJECT, f"I see no object with the id {object_id}.")
        saved.save_name(name, glimpses[object_id])

    def _looks(self, glimpses: Sequence[Glimpse]) -> list[Looks]:
        if new := [glimpse for glimpse in glimpses if glimpse not in self._seen]:
            for glimpse, vectors in zip(new, self._model.see_all(new), strict=True):
                self._seen[glimpse] = Looks(vectors, tints(glimpse), glimpse.mask.sum())
        return [self._seen[glimpse] for glimpse in glimpses]

    @cached_property
    def _model(self) -> "Siglip":
        with for_good():
            from ta_perception.naming.siglip import Siglip

            return Siglip()
