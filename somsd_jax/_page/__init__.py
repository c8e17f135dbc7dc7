"""The explorer: the data that its page reads, and the one HTML file that holds both. The scripts are in `browser`."""

from .explorer import Explorer, write_report

__all__ = ["Explorer", "write_report"]
