"""Files and networkx graphs to `Graphs`, and back.

A reader turns a `Source` into a `Table` of all that the file says. `building` then makes the user's choices.
"""

from .detection import READERS
from .molecules import from_rdkit
from .networkx_graphs import from_networkx, to_networkx
from .reading import read
from .somsd_data import write

__all__ = ["READERS", "from_networkx", "from_rdkit", "read", "to_networkx", "write"]
