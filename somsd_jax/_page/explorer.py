"""The explorer as a file, and in a notebook."""

import html
from collections.abc import Iterable

from .._base.errors import check_whole
from .._base.files import PathLike, write_bytes
from .._base.progress import progress
from .._base.replacing import PAGE, check_output
from .._data.graphs import Graphs
from .._model.model import Model
from .._prediction.predictor import Predictor
from .document import document
from .findings import Findings
from .sampling import packed_within

MEGABYTES = 10


def write_report(
    model: Model | Predictor,
    graphs: Graphs,
    path: PathLike,
    *,
    show: str | Iterable[str] = (),
    n_clusters: int | None = None,
    megabytes: int = MEGABYTES,
) -> None:
    """Write a page that explores the map and the atlas, offline, in any recent browser.

    It holds the ids, labels, classes, targets, words and SMILES, and of the other attributes only those in `show`.
    Where the graphs would not fit into `megabytes`, the page holds the most unusual, the most typical and a sample of
    the rest, and says so. `n_clusters` is as in `cluster`.

    A predictor adds its predictions, held out for the graphs that it learned from. Of several answers the page has the
    first; `predictor[name]` chooses another.
    """
    check_output(path, PAGE)
    write_bytes(path, _page(model, graphs, show, n_clusters, megabytes).encode())


class Explorer:
    """The page of `write_report`, which a notebook shows inline, `height` pixels high."""

    def __init__(
        self,
        model: Model | Predictor,
        graphs: Graphs,
        *,
        show: str | Iterable[str] = (),
        n_clusters: int | None = None,
        megabytes: int = MEGABYTES,
        height: int = 760,
    ) -> None:
        check_whole("height", height, 1)
        self._page = _page(model, graphs, show, n_clusters, megabytes)
        self._height, self._graphs = height, repr(graphs)

    def __repr__(self) -> str:
        return f"Explorer({self._graphs})"

    def _repr_html_(self) -> str:
        # In a frame of its own, the page's styles and keys leave the notebook's alone.
        return (
            f'<iframe title="SOM-SD explorer" sandbox="allow-scripts allow-downloads" '
            f'style="width: 100%; height: {self._height}px; border: 0" srcdoc="{html.escape(self._page)}"></iframe>'
        )


def _page(
    model: Model | Predictor, graphs: Graphs, show: str | Iterable[str], n_clusters: int | None, megabytes: int
) -> str:
    check_whole("megabytes", megabytes, 1)
    room = megabytes * 10**6 - len(document("").encode())
    with progress("making the page"):
        return document(packed_within(Findings(model, graphs, n_clusters, show), room))
