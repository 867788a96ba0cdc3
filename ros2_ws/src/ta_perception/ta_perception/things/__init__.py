"""Turns segments that fit no plain shape into whole objects, hidden side included."""
