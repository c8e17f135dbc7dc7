"""Self-organizing maps for trees and graphs, in functional JAX.

`read` or `Graphs` gives data, `fit` a `Model`, and `Model.encode` the winners. `core` has the pure functions
behind them, `indices` the measures of a map, and `plots` the figures.
"""

import lazy_loader as _lazy

__version__ = "0.1.0"

__getattr__, __dir__, _names = _lazy.attach_stub(__name__, __file__)
# `import *` would otherwise wait for scikit-learn and matplotlib.
__all__ = [name for name in _names if name not in ("estimators", "plots")]
