"""The shapes of things that are no plain solid: read from files, and cut into convex pieces."""

from ta_sim.meshes.mesh import Mesh, Picture, Surface

__all__ = ["Mesh", "Picture", "Surface"]
