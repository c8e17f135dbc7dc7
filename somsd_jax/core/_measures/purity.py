"""How alike the vertices of a unit are: in structure, for e and E, and in their class."""

import jax.numpy as jnp
from jaxtyping import Array, Float, Int

from ..._base.errors import InputError
from ..._base.tracing import AnyArray, as_number, as_real, count_by, in_namespace, max_by, number_pairs
from ..._inputs.packing import by_row
from .._map import Som
from .._packed import Packed
from .._steps import search
from .index import Index, means_of


def purity(shapes: Int[AnyArray, " V"], winners: Int[AnyArray, " V"], n_units: int) -> Index:
    """The largest share of a unit's vertices that have one shape, averaged over the units in use."""
    shapes, winners = in_namespace((shapes, winners))
    pairs, n_pairs = number_pairs(winners, n_units + 1, shapes, len(shapes))
    hits = count_by(winners, n_units)
    shares = means_of(as_real(max_by(winners, count_by(pairs, n_pairs)[pairs], n_units)), hits)
    return Index(as_number(shares.sum() / as_real(hits > 0).sum()), shares, hits)


def usage(winners: Int[AnyArray, " V"], n_units: int) -> Index:
    hits = count_by(winners, n_units)
    return Index(as_number(as_real(hits > 0).mean()), as_real(hits > 0), hits)


def accuracy(
    som: Som, train: Packed, trained: Int[Array, " V"], test: Packed, winners: Int[Array, " W"]
) -> Float[Array, ""]:
    """That of `classify`, under `jit`. `test` has the inputs that its winners were chosen for."""
    classes, spec = train.classes, train.spec
    if not classes.names or train.votes is None or test.votes is None or test.classes != classes:
        raise InputError("accuracy needs classes in the training data, and a test set from prepare(graphs, like=data)")
    if classes.are_of_steps and any(block.links != "children" for block in spec.frozen):
        raise InputError(
            f"the context {spec.context.name} shows each step of a sequence its future; use Context('merge')"
        )

    def tally(groups: Array, votes: Array, data: Packed, n_groups: int) -> Array:
        """(n_groups, C + 1) with a last column for the classes that training lacks."""
        counts = jnp.zeros((n_groups, len(classes.names) + 2), jnp.int32)
        return counts.at[groups, votes].add((data.weights > 0).astype(jnp.int32))[:, 1:]

    held = tally(trained, train.votes, train, som.lattice.n_units)
    inputs, given = by_row(test.inputs, winners)
    units = search(som, inputs.table, given=given, among=held.any(axis=1))[inputs.rows]
    guesses = jnp.where(test.votes > 0, held.argmax(axis=1)[units] + 1, 0)
    if classes.are_of_vertices:
        return jnp.mean(guesses == test.votes, where=(test.votes > 0) & (test.weights > 0))
    guessed, truth = (tally(inputs.graph_index, votes, test, test.n_graphs) for votes in (guesses, test.votes))
    return jnp.mean(guessed.argmax(axis=1) == truth.argmax(axis=1), where=truth.any(axis=1))
