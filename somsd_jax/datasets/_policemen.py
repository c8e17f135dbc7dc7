"""A reconstruction of the policemen benchmark: policemen, houses and ships. See docs/datasets.md."""

from collections.abc import Callable, Sequence

import numpy as np

from .._base.errors import InputError, check_choice, check_whole
from .._data.graphs import Graphs
from ._figures import Figure, bar, box, derive_graph, disc, polygon

_SLOTS = 6


def policemen(n_graphs: int = 3750, *, seed: int, domains: Sequence[str] = ("policeman", "house", "ship")) -> Graphs:
    """Trees derived from generated figures, with centres of gravity in pixels as labels, and 12 classes.

    The domains take turns. Graph i depends only on the seed, i and its domain, so a smaller set is the start
    of a larger one. Use another seed for a test set.
    """
    check_whole("the number of graphs", n_graphs, 1)
    check_whole("the seed", seed, 0)
    if isinstance(domains, str) or not domains:
        raise InputError(f"domains must be a list out of {', '.join(DOMAINS)}; got {domains!r}")
    for domain in domains:
        check_choice("a domain", domain, DOMAINS)
    labels, sizes, ids, classes = [], [], [], []
    children: list[list[int]] = []
    for index in range(n_graphs):
        domain = domains[index % len(domains)]
        figure = draw_figure(domain, seed, index)
        order, centres, links = derive_graph(np.array(figure.parts))
        first = len(children)
        children.extend([first + child for child in row] + [-1] * (_SLOTS - len(row)) for row in links)
        labels.append(centres)
        sizes.append(len(order))
        ids.append(f"{domain}{index}")
        classes.append(figure.class_name)
    return Graphs.from_arrays(np.concatenate(labels), children, sizes=sizes, graph_ids=ids, classes=classes)


def draw_figure(domain: str, seed: int, index: int) -> Figure:
    return DOMAINS[domain](np.random.default_rng([seed, index]))


def _policeman(rng: np.random.Generator) -> Figure:
    """Pedestal, legs, body, head, hat, two arms with hands, and perhaps a badge and a sign."""
    x = rng.uniform(175, 225)
    feet, hip, neck = 10 + np.cumsum(rng.uniform((12, 70, 70), (28, 90, 85)))
    width, head, hat = rng.uniform((44, 14, 12), (58, 18, 18))
    brim = neck + 2 * head - 4
    parts = [
        box((200, 10), rng.uniform(110, 150), feet - 10),
        box((x, feet), width - 4, hip - feet, width - 10),
        box((x, hip), width - 10, neck - hip, width),
        disc((x, neck + head), head),
        box((x, brim), 2.6 * head, hat, 1.6 * head),
    ]
    if rng.random() < 0.6:
        parts.append(disc((x, brim + hat + 3), 5))
    raised = rng.random() < 0.5
    # The resting arm always hangs lower, so the scan meets the arms in one order and the class is in labels only.
    for side, degrees in ((1, rng.uniform(-65, -55)), (-1, rng.uniform(20, 55) if raised else rng.uniform(-40, -15))):
        direction = np.array([side * np.cos(np.radians(degrees)), np.sin(np.radians(degrees))])
        shoulder = np.array([x + side * (width / 2 - 2), neck - 10])
        wrist = shoulder + direction * rng.uniform(54, 64)
        parts += [bar(shoulder, wrist, 11), disc(wrist + 5 * direction, 7)]
    if rng.random() < 0.6:
        parts.append(disc(wrist + 23 * direction, 13))
    return Figure(parts, "policeman-raised" if raised else "policeman-lowered")


def _house(rng: np.random.Generator) -> Figure:
    """Wall, door, roof, chimney, any of three windows, and perhaps smoke."""
    x, ground, width, height, roof = rng.uniform((180, 10, 120, 100, 45), (220, 40, 170, 130, 70))
    eaves = ground + height
    along = rng.choice([-1, 1]) * rng.uniform(0.3, 0.5)
    chimney = np.array([x + along * (width / 2 + 10), eaves + roof * (1 - abs(along)) - 8])
    parts = [
        box((x, ground), width, height),
        box((x + width / 4, ground + 2), width / 5, 0.4 * height),
        polygon((x - width / 2 - 10, eaves), (x + width / 2 + 10, eaves), (x, eaves + roof)),
        box(chimney, 14, 34),
    ]
    windows = rng.random(3) < 0.5
    for dx, dy in np.array([(-1, 0.15), (-1, 0.6), (1, 0.6)])[windows]:
        parts.append(box((x + dx * width / 4, ground + dy * height), width / 5, rng.uniform(0.2, 0.3) * height))
    # The paper's houses have at most seven vertices.
    if rng.random() < 0.6 and len(parts) < 7:
        parts.append(disc(chimney + np.array([rng.uniform(-4, 4), 43]), 11))
    return Figure(parts, "house-" + "".join(str(int(present)) for present in windows))


def _ship(rng: np.random.Generator) -> Figure:
    """Hull, up to three portholes, and two or three masts, each perhaps with a sail and a flag."""
    x, keel, length, height = rng.uniform((170, 20, 220, 30), (230, 60, 300, 45))
    deck = keel + height
    parts = [box((x, keel), 0.7 * length, height, length)]
    portholes, masts = rng.integers(0, 4), rng.integers(2, 4)
    for step in np.arange(portholes) - (portholes - 1) / 2:
        parts.append(disc((x + 0.22 * length * step, keel + 0.55 * height), 7))
    for step in np.linspace(-0.33, 0.33, masts):
        mast, top = x + length * step + rng.uniform(-5, 5), deck + rng.uniform(95, 160)
        parts.append(box((mast, deck), 6, top - deck))
        if rng.random() < 0.5:
            boom = deck + rng.uniform(12, 25)
            parts.append(polygon((mast + 3, boom), (mast + rng.uniform(35, 52), boom), (mast + 3, top - 22)))
        if rng.random() < 0.5:
            parts.append(polygon((mast - 3, top - 14), (mast - 3, top), (mast - 24, top - 7)))
    return Figure(parts, f"ship-{masts}-masts")


DOMAINS: dict[str, Callable[[np.random.Generator], Figure]] = {"policeman": _policeman, "house": _house, "ship": _ship}
