"""The papers, transcribed into plain float64 loops. Nothing here imports the package.

Data is `labels`, (V, p), and `children`, a list for each vertex with a row or None in each slot. A grid is
(W, H, is_hexagonal).
"""
