"""A place in the plane for each whole graph."""

from .places import Atlas, atlas_of_levels

__all__ = ["Atlas", "atlas_of_levels"]
