"""Matches the words of a user to the things on the table."""
