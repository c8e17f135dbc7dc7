"""A trained model, and how graphs pass through its levels."""
