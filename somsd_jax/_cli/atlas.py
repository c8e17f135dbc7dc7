"""`somsd atlas`."""

from argparse import Namespace

from .._atlas import Atlas
from .._base.errors import check_whole
from .._base.tables import write_csv
from .arguments import Commands, add_command, model_and_data, read_data


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, "atlas", _atlas, "give each whole graph a place in the plane, near its like")
    parser.add_model()
    parser.add_data()
    parser.add_output("FILE.csv", "with the columns graph,x,y")
    parser.add_argument("--query", metavar="DATA", help="place these graphs among DATA's, each on its own")
    parser.add_argument("--seed", type=int, default=0, metavar="S", help="of the layout (default: 0)")


def _atlas(arguments: Namespace) -> None:
    check_whole("--seed", arguments.seed, 0)
    model, graphs = model_and_data(arguments)
    is_data = arguments.query in (None, arguments.data)
    query = graphs if is_data else read_data(arguments.query, arguments, model, classes=False)
    atlas = Atlas(model, graphs, seed=arguments.seed)
    places = atlas.places if is_data else atlas.place(query)
    write_csv(arguments.output, ["graph", "x", "y"], zip(query.graph_ids, *places.T.tolist(), strict=True))
