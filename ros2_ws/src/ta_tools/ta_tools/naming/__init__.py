"""The everyday nouns that a phrase competes with."""
