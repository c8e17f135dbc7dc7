"""`fit`: the trainer driven from the host, with progress, checkpoints and sharding."""
