"""Sentences for the planner: generating them, and training on them."""
