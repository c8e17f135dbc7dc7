"""What every layer uses: errors, arrays, files and the processes of a run."""
