"""Classes and targets from a map: features, kernels, the read-out and its held-out scores."""
