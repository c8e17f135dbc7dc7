"""The online epoch: `loop` runs it, on the map in `numbers` and `categories`, with the strengths from `pulls`.

XLA's loop touches every column of every unit at each step. Here a step touches only the columns that its input
fills, and updates only the rows of the map that it can move. To that end, one-hot columns and slots are counted
from their empty value and stored as m = scale·u, with a scale for each unit: pulling all of them towards 0 is then
one product.
"""
