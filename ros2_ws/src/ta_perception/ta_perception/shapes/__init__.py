"""Fits the plain shapes: cubes, cylinders, spheres and bowls."""
