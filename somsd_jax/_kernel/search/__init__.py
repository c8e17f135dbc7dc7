"""The winner search: `loop` runs it, on the map in `tiles` and the inputs in `batches`, pruned by `bounds`."""
