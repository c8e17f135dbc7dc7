"""A trained model, and `fit`, which makes one."""
