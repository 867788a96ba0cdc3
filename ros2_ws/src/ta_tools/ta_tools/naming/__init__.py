"""What naming and `ask` ship: the vectors of everyday nouns, and the router of questions."""
