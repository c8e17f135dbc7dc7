"""How fast the library is, and how its costs grow. See docs/benchmarks.md."""
