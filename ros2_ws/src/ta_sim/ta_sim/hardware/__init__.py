"""The simulator in the place of a real robot: its drivers as they are, on the wall clock."""
