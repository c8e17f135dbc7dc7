"""Quicker ways to the results of `_som.py`, against which they are tested, and the care of idle units."""
