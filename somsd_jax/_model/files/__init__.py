"""A model's own file, and the authors' maps."""
