"""Recordings of a simulated person, with the truth about them, for tests and `./ta bench data`."""
