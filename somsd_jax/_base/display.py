"""What is shown to a user: text that stays text, and the notebook's hook."""

import pkgutil
import re

_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
"""These steer a terminal, break or reorder a line, or may not stand in XML."""


def printable(value: object) -> str:
    """One line of text, with control characters written as Python escapes them."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], str(value))


def shown_by(function: str, value: object) -> str:
    """A notebook asks the value itself for its HTML, which only a front end can draw: the one call up the layers."""
    return pkgutil.resolve_name(f"somsd_jax.plots._notebook:{function}")(value)
