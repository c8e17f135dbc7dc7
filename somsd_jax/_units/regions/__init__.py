"""Regions of a map: where they lie, and what to call them."""

from .clusters import Clusters, Region, cluster, cluster_level

__all__ = ["Clusters", "Region", "cluster", "cluster_level"]
