"""The papers' experiments and this project's own, written with the public API alone. See docs/experiments.md."""
