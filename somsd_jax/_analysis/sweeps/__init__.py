"""Many runs as a tidy table, and what a paper says of such a table."""

from .running import sweep
from .statistics import compare, summarize
from .typesetting import format_table

__all__ = ["compare", "format_table", "summarize", "sweep"]
