"""Satellites and their orbits, for the computed values that are about them."""
