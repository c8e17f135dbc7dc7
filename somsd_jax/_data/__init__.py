"""Graphs as flat NumPy arrays."""
