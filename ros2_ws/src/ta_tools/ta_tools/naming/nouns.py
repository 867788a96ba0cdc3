"""The everyday things of `vocabulary.txt`."""

from importlib.resources import files


def everyday_nouns() -> list[str]:
    lines = (files(__package__) / "vocabulary.txt").read_text(encoding="utf-8").splitlines()
    nouns = (noun.strip() for line in lines if not line.startswith("#") for noun in line.split(","))
    return list(filter(None, nouns))
