"""scikit-learn estimators on graphs.

`X` is a `Graphs`, or a list of single graphs, as a split of one is. A data frame, an array and a list of SMILES or of
RDKit's molecules have a graph in each row.
"""

from ._predictors import SomClassifier, SomRegressor
from ._transformer import SomTransformer

__all__ = ["SomClassifier", "SomRegressor", "SomTransformer"]
