"""`somsd demo`."""

import io
from argparse import Namespace
from pathlib import Path

from .. import datasets
from .._errors import check_choice
from .._evaluation import evaluate
from .._files import write_bytes
from .._training import fit
from .arguments import Commands, add_command, check_outputs
from .output import print_table


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, "demo", _demo, "train on the generated benchmark, print indices, draw the map")
    parser.add_argument("-o", "--output", default="somsd-demo.png", metavar="FILE", help="a PNG, PDF or SVG file")
    parser.add_argument("--seed", type=int, default=0, metavar="S", help="default: 0")


def _demo(arguments: Namespace) -> None:
    # Only this command draws, and matplotlib is slow to import.
    from matplotlib.figure import Figure

    from ..plots import hit_map

    suffix = Path(arguments.output).suffix.lower()
    check_choice(f"{arguments.output}: the picture's ending", suffix, (".png", ".pdf", ".svg"))
    check_outputs([arguments.output], [])
    graphs = datasets.policemen(1800, seed=arguments.seed)
    train, test = graphs[:1500], graphs[1500:]
    model = fit(train, seed=arguments.seed, grid=(48, 32))
    (level,) = evaluate(model, train, test)["levels"]

    print(f"{len(train)} generated policemen, houses and ships, {train.n_vertices} vertices\n{model}\n")
    print_table(
        [
            ("quantization error, E_som per vertex", level["E_som_per_vertex"]),
            ("label error, E_somsd per vertex", level["E_somsd_per_vertex"]),
            ("context error, C(0)", level["C"]["0"]),
            *((f"path error, C_pi({j})", value) for j, value in level["C_pi"].items()),
            ("purity of substructures, e", level["e"]),
            ("purity of whole graphs, E", level["E"]),
            ("topographic error", level["topographic_error"]),
            ("share of units in use", level["usage"]),
            (f"accuracy on {len(test)} new graphs", level["accuracy"]),
        ]
    )
    figure, picture = Figure(figsize=(8, 5.4), layout="constrained"), io.BytesIO()
    hit_map(figure.subplots(), model.lattice, model.encode(train)).set_title("Hits of the policemen benchmark")
    figure.savefig(picture, format=suffix[1:], dpi=130)
    write_bytes(arguments.output, picture.getvalue())
    print(f"\nwrote {arguments.output}")
