"""MuJoCo worlds, and the bridge that makes one look like a real arm and camera."""
