"""Figures. Each function draws on the `ax` that it is given and returns it; none needs a display."""

from ._maps import hit_map

__all__ = ["hit_map"]
