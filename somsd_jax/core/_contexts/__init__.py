"""What a vertex reads besides its label."""
