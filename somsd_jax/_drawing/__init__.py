"""What figures, the page and the commands all show of a graph, and where its vertices go."""
