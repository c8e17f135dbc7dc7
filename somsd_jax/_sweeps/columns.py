"""What the columns of a sweep's table are."""

PACKAGES = "somsd_jax", "jax", "numpy"
VERSIONS = *PACKAGES, "python", "device"
BOOKKEEPING = "run", "seed", "seconds", "history", *VERSIONS

# One that decides others stands before them, as a summary shows only those that tell more runs apart.
SETTINGS = (
    *("recipe", "context", "levels", "rule", "width", "height", "topology", "periodic", "lattice", "mu"),
    *("scale", "max_categories", "min_count", "vectors", "slots", "strict", "distance", "start", "sample_weight"),
    *("supervised", "strength", "restarts", "restarts_by", "epochs", "neighbourhood"),
    *("radius", "final_radius", "radius_decay", "rate", "final_rate", "rate_decay"),
    *("depth", "sweeps", "anchors", "memory", "parent_slots", "backend", "data", "revision"),
)
PLACES = "level", "epoch"
"""Where in a run a row is."""

OCCASIONAL = (
    *(
        "recipe",
        "periodic",
        "lattice",
        "scale",
        "max_categories",
        "min_count",
        "vectors",
        "slots",
        "strict",
        "distance",
    ),
    *("start", "sample_weight", "supervised", "strength", "restarts", "restarts_by", "memory"),
    *("accuracy", "rmse", "mae", "temporal_error", "memory_depth", "history", "revision"),
)
"""A table has these only where one of its runs fills them."""

NAMED = "_name"
"""The end of a column that holds the user's names for the values of a setting."""
