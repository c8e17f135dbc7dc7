"""Generated data."""

from ._policemen import policemen
from ._series import binary_automaton, mackey_glass

__all__ = ["binary_automaton", "mackey_glass", "policemen"]
