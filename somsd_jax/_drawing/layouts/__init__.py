"""Where to draw vertices: a file for each way. `depiction.coordinates` chooses."""
