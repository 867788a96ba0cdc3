"""Cuts a frame into the things that stand on the table, by depth and colour."""
