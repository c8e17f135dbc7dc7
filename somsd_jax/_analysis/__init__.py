"""Questions with numbers for answers: indices by name, classes, features and sweeps."""
