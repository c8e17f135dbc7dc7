"""The built-in contexts. Each module here names its own in `KINDS`, so a new one is a new file."""

import importlib
import pkgutil

from ..blocks import Kind

KINDS: dict[str, Kind] = {
    name: kind
    for module in pkgutil.iter_modules(__path__)
    for name, kind in importlib.import_module(f"{__name__}.{module.name}").KINDS.items()
}
