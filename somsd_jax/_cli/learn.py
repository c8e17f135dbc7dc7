"""`somsd learn`."""

import sys
from argparse import Namespace
from contextlib import redirect_stdout
from typing import Any, get_args

import numpy as np

from .._base.errors import InputError
from .._base.files import is_stream
from .._data.classes import Per
from .._model.files.storage import load
from .._model.model import Model
from .._prediction.calibration import Decision
from .._prediction.kernels import Kernel
from .._prediction.predictor import Predictor
from .._prediction.splits import Split
from .._prediction.stack import learn
from .._prediction.task import Answers
from .._storage import save
from .arguments import Commands, add_command, grid, read_data
from .output import print_json, print_lines, print_table

_FEWEST_RANKED, _MOST_RANKED = 100, 10_000
"""Finding the nearest of every training graph costs the square of their number."""


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, "learn", _learn, "train a map and its read-out for --class A,B or --target A,B")
    parser.add_data(several_answers=True)
    parser.add_output("PREDICTOR", "the file for somsd predict")
    add = parser.add_argument
    kinds = "random (default), scaffold, group:COLUMN, time:COLUMN, or a column of train and test"
    add("--split", default="random", metavar="KIND", help=f"what is held out for the scores: {kinds}")
    add("--per", choices=get_args(Per), help="default: graph, unless the vertices have their own")
    add("--kernel", choices=get_args(Kernel), help="default: chosen on held-out data")
    add("--decide", choices=get_args(Decision), help="default: likeliest, unless that collapses to the commonest class")
    add("--model", metavar="MODEL", help="read this map of somsd train, and train none")
    add("--grid", type=grid, metavar="WxH", help="default: about 10 x sqrt(vertices) units")
    add("--seed", type=int, default=0, metavar="S", help="default: 0")
    add("--anonymous", action="store_true", help="keep the training graphs' ids and SMILES out of the file")
    add("--json", action="store_true", help="print JSON")
    parser.add_backend()


def _learn(arguments: Namespace) -> None:
    if arguments.model and arguments.grid:
        raise InputError("--grid is for a new map, and --model brings its own; give one of them")
    model: Model | None = load(arguments.model).with_backend(arguments.backend) if arguments.model else None
    column = Split.parse(arguments.split).column
    graphs = read_data(arguments.data, arguments, model, aside=[column] if column else [])
    choices = {name: getattr(arguments, name) for name in ("per", "split", "kernel", "decide")}
    choices["of"] = _asked_for(arguments)
    if model is None:
        predictor = learn(graphs, seed=arguments.seed, grid=arguments.grid, backend=arguments.backend, **choices)
    else:
        predictor = Predictor(model, graphs, **choices)
    save(predictor.anonymous() if arguments.anonymous else predictor, arguments.output)
    with redirect_stdout(sys.stderr if is_stream(arguments.output) else sys.stdout):
        if arguments.json:
            print_json(_summary(predictor))
        else:
            print_lines(f"wrote {arguments.output}: {predictor}")
            _print_held_out(predictor)
            if (
                len(predictor.answers) == 1
                and (len(graphs) if predictor.per == "graph" else graphs.n_vertices) <= _MOST_RANKED
            ):
                _print_by_familiarity(predictor)


def _asked_for(arguments: Namespace) -> Answers | None:
    if arguments.class_:
        return "both" if arguments.target else "classes"
    return None


def _summary(predictor: Predictor) -> dict[str, Any]:
    def scores(own: Predictor) -> dict[str, Any]:
        return {name: None if np.isnan(value) else value for name, value in own.held_out.items()}

    names = "per", "kernel", "levels", "spread", "held_out_by", "speaks_for"
    held_out = {name: scores(predictor[name]) for name in predictor.answers}
    return {name: getattr(predictor, name) for name in names} | {"held_out": held_out}


def _print_held_out(predictor: Predictor) -> None:
    """A table for the classes and one for the targets, with a row for each answer."""
    print_lines(f"Held-out scores, with {predictor.held_out_by}.", f"They speak for {predictor.speaks_for}.")
    answers = {name: predictor[name] for name in predictor.answers}
    for of, guess in ("classes", "the base rates"), ("targets", "the mean"):
        scores = {name: own.held_out for name, own in answers.items() if own.of == of}
        if not scores:
            continue
        first = next(iter(scores.values()))
        if len(scores) > 1 and of == "classes":
            scores["(mean)"] = {key: float(np.mean([own[key] for own in scores.values()])) for key in first}
        keys = [key for key in first if not key.startswith("trivial_")]
        rows = [[name, *(_beside_guess(own, key) for key in keys)] for name, own in scores.items()]
        print_lines("")
        print_table([["", *(key.replace("_", " ") for key in keys)], *rows])
        print_lines(f"In brackets: always guessing {guess}.")
    if balanced := [name for name, own in answers.items() if own.decide == "balanced"]:
        which = "The classes" if len(balanced) == len(answers) else f"The classes of {', '.join(balanced)}"
        print_lines(f"{which} are decided at their base rates; for accuracy alone, give --decide likeliest.")


def _print_by_familiarity(predictor: Predictor) -> None:
    """It tells the user which familiarity is low, for this data."""
    table = predictor.held_out_table()
    low, high = table["familiarity"].quantile([0.2, 0.8])
    if len(table) < _FEWEST_RANKED or high - low < 0.02 or np.isnan(next(iter(predictor.held_out.values()))):
        return
    parts = table[table["familiarity"] <= low], table[table["familiarity"] >= high]
    if predictor.classes:
        name, scores = "accuracy", [np.mean(part["prediction"] == part["truth"]) for part in parts]
    else:
        name, scores = "rmse", [np.sqrt(np.mean((part["prediction"] - part["truth"]) ** 2)) for part in parts]
    print_lines(
        f"A fifth have a familiarity up to {low:.2f}, and their {name} is {scores[0]:.3g}; "
        f"a fifth have {high:.2f} or more, and theirs is {scores[1]:.3g}."
    )


def _beside_guess(scores: dict[str, float], key: str) -> str:
    form = ".4g" if key in ("rmse", "mae") else ".4f" if key == "brier" else ".3f"
    own, trivial = ("-" if np.isnan(value) else f"{value:{form}}" for value in (scores[key], scores[f"trivial_{key}"]))
    return f"{own} ({trivial})"
