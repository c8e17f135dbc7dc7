"""Classes and targets from a map.

`predictor.py` is the front. A graph becomes a row of `features`; `ridge` fits rows under one of the `kernels`;
`tuning` chooses the fit by what `holdout` leaves out; and `readout` adds `calibration`, `scores` and `familiarity`.
"""
