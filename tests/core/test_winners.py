import jax
import jax.numpy as jnp
import numpy as np
import pytest

from somsd_jax import Graphs, Lattice, core, indices
from tests.reference import som as reference
from tests.support import grid_of, random_dags, refused


def line_of(units, weights=None):
    codebook = jnp.asarray(units, jnp.float32).reshape(len(units), -1)
    weights = jnp.ones(codebook.shape[1]) if weights is None else jnp.asarray(weights, jnp.float32)
    return core.Som(codebook, weights, Lattice(len(units), 1))


def winners_on_every_path(som, x):
    packed, winners = core.pack(Graphs.from_arrays([x])), [core.find_winners(som, np.array(x, np.float32))]
    for backend in "numba", "jax":
        winners += [
            core.encode(som, packed, backend=backend)[0],
            core.batch_epoch(som, packed, 1.0, backend=backend)[1].winners[0],
            core.online_epoch(jax.random.key(0), som, packed, 0.5, 1.0, backend=backend)[1].winners[0],
        ]
    return set(map(int, winners))


def test_large_coordinates_do_not_cancel():
    som = line_of([10000, 10001])
    assert winners_on_every_path(som, [10000.75]) == {1}
    assert indices.label_error(Graphs.from_arrays([10000.75]), [1], som).value == 0.25**2


def test_a_tie_goes_to_the_lowest_index():
    assert winners_on_every_path(line_of([0, 2]), [1]) == {0}


def test_ties_go_to_the_lowest_index_across_blocks():
    rng = np.random.default_rng(0)
    for _ in range(30):
        units, equal = np.full(300, 9.0), rng.choice(300, 3, replace=False)
        units[equal] = [0, 2, 0]
        assert winners_on_every_path(line_of(units), [1]) == {equal.min()}


def test_a_weight_of_zero_hides_its_column():
    assert winners_on_every_path(line_of([[0, 5], [1, 0]], [1, 0]), [0, 0]) == {0}


def test_the_weights_stand_inside_the_norm():
    units = [[1, 0], [0, 2]]
    assert winners_on_every_path(line_of(units, [0.75, 0.25]), [0, 0]) == {1}
    assert winners_on_every_path(line_of(units, np.sqrt([0.75, 0.25])), [0, 0]) == {0}


def test_the_search_can_be_limited_to_some_units():
    assert core.find_winners(line_of([0, 4, 10]), np.array([4.0]), np.array([True, False, True])) == 0


@pytest.mark.parametrize(("width", "height"), [(11, 7), (7, 11), (1, 60)])
def test_a_unit_wins_its_own_vector_at_its_own_place(width, height):
    lattice = Lattice(width, height)
    vectors = np.array([(x, y) for y in range(height) for x in range(width)], np.float32)
    winners = core.find_winners(core.Som(jnp.asarray(vectors), jnp.ones(2), lattice), vectors)
    np.testing.assert_array_equal(lattice.coordinates(winners), vectors)


def test_an_input_is_the_label_and_the_places_of_the_children():
    packed = core.pack(Graphs.from_nested([(0.5, [None, 7, None])]))
    inputs = core.build_inputs(packed, np.array([0, 2 * 11 + 3]), Lattice(11, 7))
    assert inputs.tolist() == [[0.5, -1, -1, 3, 2, -1, -1], [7, -1, -1, -1, -1, -1, -1]]


@pytest.mark.usefixtures("backend")
@pytest.mark.parametrize(
    ("seed", "slots", "width", "lattice"),
    [
        (1, 3, 2, Lattice(11, 7)),
        (2, 1, 40, Lattice(7, 11, "rectangular")),
        (3, 20, 1, Lattice(1, 60)),
        (4, 2, 0, Lattice(5, 4)),
        (5, 3, 2, Lattice(6, 5, periodic=True)),
    ],
)
def test_encoding_agrees_with_the_reference(seed, slots, width, lattice):
    graphs, labels, children, _ = random_dags(seed, n_graphs=30, slots=slots, width=width, largest=5)
    packed, rng = core.pack(graphs, lattice=lattice), np.random.default_rng(seed)
    for _ in range(5):
        codebook = rng.uniform(-2, 6, (lattice.n_units, packed.n_columns)).astype(np.float32)
        som = core.Som(jnp.asarray(codebook), core.column_weights(packed, rng.random(2)), lattice)
        expected = reference.encode(labels, children, codebook, np.asarray(som.weights), grid_of(lattice))
        assert core.encode(som, packed).tolist() == expected


def test_a_codebook_of_another_width_is_refused(dags):
    with refused("inputs of 8 columns"):
        core.encode(line_of([0, 1]), core.pack(dags))


def test_an_index_out_of_range_is_refused_where_it_is_known_and_gives_nan_under_jit():
    packed, som = core.pack(Graphs.from_sequences([[1, 2]])), line_of([[0, 0, 0], [1, 1, 1]])
    calls = (
        lambda index: core.online_update(som, np.ones(3), index, 0.5, 1.0).codebook,
        lambda index: core.build_inputs(packed, jnp.stack([index, index]), som.lattice),
        lambda index: core.build_inputs(packed, np.array([0, 1]), som.lattice, index),
    )
    for call in calls:
        with refused("must be from 0 to 1; got 1000000"):
            call(np.int32(10**6))
        assert np.isnan(jax.jit(call)(10**6)).any()
        assert np.isfinite(jax.jit(call)(1)).all()
