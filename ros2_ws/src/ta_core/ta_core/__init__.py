"""Scenes, the statement language, the checker, the captioner, profiles and kinematics."""
