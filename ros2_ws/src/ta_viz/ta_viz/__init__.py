"""Markers and the RViz config."""
