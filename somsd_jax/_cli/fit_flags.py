"""The flags that `somsd train` and `somsd sweep` share."""

from argparse import ArgumentTypeError
from collections.abc import Callable
from typing import Any, get_args

from .._inputs.lattice import Topology
from .._model.restarts import Restarts
from ..core._internal import KINDS, NAMES, Batch, Form, Online, RecipeName, Shape
from .arguments import Parser, grid, names, numbers
from .labels import Add, add_label_flags


def add_fit_flags(parser: Parser, adder: Callable[[Any], Add] = lambda group: group.add_argument) -> None:
    """`adder` gives the function that adds a flag to a group."""
    add = adder(parser.add_argument_group("the map"))
    add("--recipe", choices=get_args(RecipeName), default="auto", help="papers: their start, rule and schedules")
    add("--grid", type=grid, metavar="WxH", help="default: about 10 x sqrt(vertices) units")
    add("--lattice", choices=get_args(Topology), help="default: hexagonal")
    add("--periodic", action="store_true", help="join opposite edges into a torus")
    add("--start", metavar="random|pca|MODEL", help="pca: the labels' principal plane; MODEL: go on from it")
    add(
        "--slots",
        type=_number_or_auto,
        metavar="O|auto",
        help="further children are folded (default: the data's, up to 1024; 3 for long lists)",
    )
    add("--strict", action="store_true", help="refuse such children, now and when the model is used")
    add_label_flags(adder(parser.add_argument_group("what is learned from the labels")))

    add = adder(parser.add_argument_group("the rule"))
    add("--rule", choices=("batch", "online"), help="default: batch, unless the context or the recipe has online")
    add("--epochs", type=int, metavar="N", help=f"for each level (default: {Batch.epochs}; online {Online.epochs})")
    add("--neighbourhood", choices=NAMES, default="gaussian", help="default: gaussian")
    add("--radius", type=float, metavar="R", help="where the radius starts")
    add("--final-radius", type=float, metavar="R", help="where it ends")
    add("--radius-decay", choices=get_args(Shape), help="default: exponential")
    add("--rate", type=float, metavar="A", help="where the online rule's rate starts (default: 0.25)")
    add("--final-rate", type=float, metavar="A", help="where it ends (default: 0.1)")
    add("--rate-decay", choices=get_args(Shape), help="default: gaussian")

    add("--supervised", nargs="?", const="append", choices=(*get_args(Form), "none"), help="train with the classes")
    add("--strength", type=float, metavar="S", help="of the supervision")
    add("--restarts", type=int, metavar="N", help="train N maps, and keep the best by an index (default: 1)")
    add("--restarts-by", metavar="NAME", help=f"that index, such as C_pi_2 or E_somsd (default: {Restarts.by})")

    group = parser.add_argument_group("the weights of the label, the children and the parents (default: automatic)")
    add = adder(group.add_mutually_exclusive_group())
    add("--mu", type=_weights, metavar="A[,B[,C]]", help="as in the papers; A alone means A,1-A; or auto")
    add("--mu-squared", type=numbers, metavar="A[,B[,C]]", help="on squared differences, as in the C program")
    add = adder(group.add_mutually_exclusive_group())
    add("--final-mu", type=float, metavar="A", help="move mu1 geometrically from --mu to this")
    add("--adaptive-mu", action="store_true", help="steer mu1 after each epoch, starting from --mu if given")

    add = adder(parser.add_argument_group("contextual models"))
    usual = "pooled for cycles, labelled edges or unordered children, else parents"
    add("--context", choices=KINDS, help=f"what a vertex reads (default: {usual})")
    add("--levels", type=_number_or_auto, metavar="L|auto", help="the maps of a stack (default with --context: 3)")
    add("--depth", type=int, metavar="D", help="ancestors: the steps up and down (default: 2)")
    add("--sweeps", type=int, metavar="N", help="single maps: the cap on an encoding's sweeps (default: 10)")
    add("--anchors", type=int, metavar="A", help="pooled: sample the bumps on A x A points (default: 10)")
    add("--memory", type=float, metavar="B", help="merge, tkm: the share of the past that each step keeps")
    add("--parent-slots", type=int, metavar="Q", help="default: the largest in-degree")


def add_monitor_flags(add: Add) -> None:
    add("--history", metavar="FILE.csv", help="write a row for each epoch")
    add("--monitor", type=names, metavar="NAME[,NAME]", help="indices for the history, such as E_somsd,C_0,C_pi_1")
    add("--monitor-data", metavar="DATA", help="also measure them on this data, as test_NAME")


def _number_or_auto(text: str) -> int | str:
    if text != "auto" and not text.removeprefix("-").isdecimal():
        raise ArgumentTypeError(f"expected a whole number or auto; got {text!r}")
    return text if text == "auto" else int(text)


def _weights(text: str) -> tuple[float, ...] | None:
    return None if text == "auto" else numbers(text)
