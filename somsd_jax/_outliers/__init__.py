"""Unusual graphs, and the vertices that make them so."""
