"""Prepares a frame: the rays, the table, the light, the arm, and the pixels of known objects."""
