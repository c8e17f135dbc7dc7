"""The batch update: `loop` finds the mean of each unit's inputs, and `smoothing` spreads those over the lattice."""
