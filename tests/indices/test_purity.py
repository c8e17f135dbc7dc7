import numpy as np
import pytest

from somsd_jax import Graphs, indices
from tests.reference import indices as reference
from tests.support import random_dags, refused


@pytest.mark.parametrize("with_categories", [False, True])
@pytest.mark.parametrize("seed", range(10))
def test_random_dags_agree_with_brute_force(seed, with_categories):
    graphs, labels, children, members = random_dags(seed, n_graphs=40, slots=1 + seed % 2, largest=4)
    rng = np.random.default_rng(seed)
    winners = rng.choice([0, 2, 3, 6], len(labels))
    categories = rng.choice(["x", "y"], len(labels)) if with_categories else None
    below = [reference.shape(v, children, categories) for v in range(len(labels))]
    whole = [reference.graph_shape(vertices, children, categories) for vertices in members for _ in vertices]
    for index, kinds in (indices.subgraph_purity, below), (indices.graph_purity, whole):
        found, expected = index(graphs, winners, 8, categories=categories), reference.purities(kinds, winners, 8)
        np.testing.assert_allclose(found.per_unit, [value or 0 for value in expected])
        assert found.value == pytest.approx(np.mean([value for value in expected if value]))


def test_the_slot_of_a_child_is_part_of_the_shape():
    graphs = Graphs.from_nested([(1, [2, None]), (1, [None, 2])])
    assert indices.subgraph_purity(graphs, [0, 1, 0, 1], 2).per_unit.tolist() == [0.5, 1]


def test_a_cycle_has_no_shape():
    with refused("cycle 0 -> 0"):
        indices.subgraph_purity(Graphs.from_edges([1], [(0, 0)]), [0], 1)
