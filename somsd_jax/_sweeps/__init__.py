"""Many runs as a tidy table, and what a paper says of such a table."""

from .history import by_epoch
from .running import sweep
from .statistics import compare, summarize
from .typesetting import format_table

__all__ = ["by_epoch", "compare", "format_table", "summarize", "sweep"]
