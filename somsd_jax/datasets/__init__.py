"""Generated data."""

from ._policemen import policemen

__all__ = ["policemen"]
