"""`somsd demo`."""

from argparse import Namespace

from .. import datasets
from .._drawing.symbols import meaning_of
from .._model.fit import fit
from .._model.scores import Scores
from .._prediction.classification import classify_encoded
from .arguments import Commands, add_command
from .output import print_lines, print_table, print_text

_INDICES = "E_som_per_vertex", "E_somsd_per_vertex", "C_0", "C_pi_1", "C_pi_2", "e", "E"


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, "demo", _demo, "train on the generated benchmark, print indices, draw the map")
    parser.add_argument("-o", "--output", default="somsd-demo.png", metavar="FILE", help="a PNG, PDF or SVG file")
    parser.add_argument("--seed", type=int, default=0, metavar="S", help="default: 0")


def _demo(arguments: Namespace) -> None:
    from ..plots._saving import check_picture_name, save  # matplotlib is slow to import, and most commands do not draw.
    from .demo_picture import demo_picture

    check_picture_name(arguments.output)
    graphs = datasets.policemen(1500, seed=arguments.seed)
    train, test = graphs[:1200], graphs[1200:]
    model = fit(train, seed=arguments.seed, grid=(48, 32))
    (on_train,), (on_test,) = model.encode_levels(train), model.encode_levels(test)
    scores = Scores(train, on_train, model.som)
    accuracy = classify_encoded(model.som, train, on_train.winners, test, on_test).accuracy

    print_text(f"{len(train)} generated policemen, houses and ships, {train.n_vertices} vertices\n{model}\n")
    rows = [(name, scores.value(name), meaning_of(name)) for name in _INDICES]
    rows.append(("usage", scores.value("usage"), "share of the units in use"))
    print_table([*rows, ("accuracy", accuracy, f"on {len(test)} new graphs")], ends_in_text=True)

    save(demo_picture(model.lattice, train, on_train.winners, arguments.seed), arguments.output)
    print_lines("", f"wrote {arguments.output}")
