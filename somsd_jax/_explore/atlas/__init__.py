"""Whole graphs: a place for each, and its nearest others."""

from .nearest import nearest_graphs
from .places import Atlas, atlas_of_levels

__all__ = ["Atlas", "atlas_of_levels", "nearest_graphs"]
