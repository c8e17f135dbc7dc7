import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax.test_util import check_grads

from somsd_jax import Context, Graphs, core
from tests.support import random_dags, refused

MIX = np.random.default_rng(0).normal(0, 0.4, (2 + 3 * 4 + 3, 4)).astype(np.float32)


def cell(mix, label, messages, filled):
    return jnp.tanh(jnp.concatenate([label, messages.ravel(), filled]) @ mix)


def test_it_is_the_recursion_and_has_its_gradients():
    sample = random_dags(4, n_graphs=12)
    data = core.prepare(sample.graphs)

    def message(v):
        below = [np.zeros(4) if child is None else message(child) for child in sample.children[v]]
        filled = [child is not None for child in sample.children[v]]
        return np.tanh(np.concatenate([sample.labels[v], *below, filled]) @ MIX)

    @jax.jit
    def messages(mix, labels):
        return core.propagate(lambda *arguments: cell(mix, *arguments), data, labels, 4)

    labels = np.float32(sample.labels)
    np.testing.assert_allclose(messages(MIX, labels), list(map(message, range(len(labels)))), atol=1e-5)
    check_grads(messages, (MIX, labels), order=1, modes=["rev"], eps=1e-3, rtol=2e-2)


def test_equal_subtrees_keep_their_own_labels_and_folded_children_share_a_slot():
    graphs = Graphs.from_nested([(0, [0, 0, 0]), (0, [(0, [(0, [0])])])])
    with pytest.warns(UserWarning, match="folded"):
        parts = [core.pack(part, 2) for part in (graphs[:1], graphs[1:], graphs)]

    def totals(data):
        return core.propagate(lambda own, below, _: own + below.sum(axis=0), data, jnp.arange(1.0, 10)[:, None], 1)

    star, chain, both = jax.vmap(totals)(core.pad_and_stack(parts))[..., 0].tolist()
    assert (star[:4], chain[:4], both[:8]) == ([6.5, 2, 3, 4], [10, 9, 7, 4], [6.5, 2, 3, 4, 26, 21, 15, 8])


def test_mistakes_are_named(dags):
    data = core.prepare(dags)
    with refused("a row for each vertex"):
        core.propagate(lambda label, *_: label, data, dags.labels[1:], 2)
    with refused(r"the step's result must have the shape \(3,\)"):
        core.propagate(lambda label, *_: label, data, dags.labels, 3)
    with refused("the context pooled has no slots"):
        core.propagate(lambda label, *_: label, core.prepare(dags, Context("pooled")), dags.labels, 2)
