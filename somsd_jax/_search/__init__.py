"""Similar graphs, subtrees and fragments."""
