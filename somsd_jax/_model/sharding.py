"""An epoch's work over all the devices of a team."""

from typing import Any

import numpy as np

from .._base.team import Team
from .._data.graphs import Graphs
from .._inputs.labelling import Labelling
from .._inputs.packing import Inputs
from ..core import EpochInfo, Som
from ..core._internal import Devices, Plan, Teacher
from ..indices import path_statistics
from .shards import Shards, sharded_winners


class ShardedDevices(Devices):
    """Each process has its own graphs, and every one gets the whole map."""

    def __init__(self, team: Team, graphs: Graphs, labelling: Labelling) -> None:
        self._team, self._graphs, self._labelling = team, graphs, labelling
        self._shards: Shards | None = None

    def winners(self, som: Som, inputs: Inputs) -> np.ndarray:
        return sharded_winners(som, inputs)

    def batch_epoch(
        self, som: Som, inputs: Inputs, radius: Any, neighbourhood: Any, teacher: Teacher | None
    ) -> tuple[Som, EpochInfo, None]:
        if self._shards is None or self._shards.inputs is not inputs:
            self._shards = Shards(inputs, self._team)
        self._team.gather(None)  # A process that has failed says so here, before the others wait for its sums.
        return *self._shards.batch_epoch(som, radius, neighbourhood), None

    def total(self, values: Any) -> Any:
        return self._team.total(values)

    def mean(self, count: int, own: Any) -> Any:
        return self._team.moments(count, own)[0]

    def path_squares(self, plan: Plan, winners: Any, n_units: int) -> tuple[Any, Any]:
        paths = path_statistics(self._labelling.as_seen(self._graphs), winners, 1, shard=True)
        return paths.variances @ paths.counts, paths.counts.sum()
