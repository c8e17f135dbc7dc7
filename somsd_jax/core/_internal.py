"""What the rest of the package may use of the core besides its public names. `lint-imports` allows no other way in."""

from ._contexts.blocks import name_of
from ._contexts.builtin import KINDS
from ._contexts.context import Context, kind_of
from ._contexts.feed import Feed
from ._contexts.frozen import Sent
from ._contexts.parts import describe_parts, is_same_part
from ._contexts.provenance import marked, wiring_of
from ._contexts.schemas import as_read, learn_schema, usual_context
from ._contexts.sweeping import encode_level
from ._contexts.wiring import Schema, Wiring
from ._measures.index import Index, as_winners, mean_over_all_units
from ._measures.moments import Moments
from ._measures.names import parse_name
from ._measures.paths import MAX_LENGTH, MAX_PATHS, check_path_count, list_paths
from ._measures.plan import Plan, make_plan
from ._measures.purity import purity, shapes_below, shapes_of_graphs
from ._measures.quantization import squared_errors, winner_distances
from ._measures.variances import Labelled, field_variance, field_variance_by_paths
from ._run.adaptive import AdaptiveMu
from ._run.data import Data
from ._run.examples import Supervised, as_examples, describe_examples
from ._run.keys import as_key, describe_key
from ._run.level import Devices, Level, LevelState, Method, begin, history_row, plan_epochs, update
from ._run.mu_plan import Mu, held_mu, mu_as_text, mu_as_written, n_groups, plan_mu
from ._run.rules import Batch, Online, Rule, describe_rule, rule_for
from ._run.schedules import Decay, Shape
from ._run.spreads import column_variances
from ._run.trainer import State
from ._run.weights import check_weights, mu_from_squared, mu_to_squared
from ._steps.backend import resolve, uses_kernel
from ._steps.batch import update_from_table, winners_and_sums
from ._steps.idle import near_copies
from ._steps.neighbourhood import NAMES, Neighbourhood
from ._steps.packed import unpack
from ._steps.search import search, winners_of
from ._steps.som import SomWithDistance, check_fits, check_reads, label_range, plain
from ._steps.teacher import Form, Teacher

__all__ = [
    "KINDS",
    "MAX_LENGTH",
    "MAX_PATHS",
    "NAMES",
    "AdaptiveMu",
    "Batch",
    "Context",
    "Data",
    "Decay",
    "Devices",
    "Feed",
    "Form",
    "Index",
    "Labelled",
    "Level",
    "LevelState",
    "Method",
    "Moments",
    "Mu",
    "Neighbourhood",
    "Online",
    "Plan",
    "Rule",
    "Schema",
    "Sent",
    "Shape",
    "SomWithDistance",
    "State",
    "Supervised",
    "Teacher",
    "Wiring",
    "as_examples",
    "as_key",
    "as_read",
    "as_winners",
    "begin",
    "check_fits",
    "check_path_count",
    "check_reads",
    "check_weights",
    "column_variances",
    "describe_examples",
    "describe_key",
    "describe_parts",
    "describe_rule",
    "encode_level",
    "field_variance",
    "field_variance_by_paths",
    "held_mu",
    "history_row",
    "is_same_part",
    "kind_of",
    "label_range",
    "learn_schema",
    "list_paths",
    "make_plan",
    "marked",
    "mean_over_all_units",
    "mu_as_text",
    "mu_as_written",
    "mu_from_squared",
    "mu_to_squared",
    "n_groups",
    "name_of",
    "near_copies",
    "parse_name",
    "plain",
    "plan_epochs",
    "plan_mu",
    "purity",
    "resolve",
    "rule_for",
    "search",
    "shapes_below",
    "shapes_of_graphs",
    "squared_errors",
    "unpack",
    "update",
    "update_from_table",
    "uses_kernel",
    "usual_context",
    "winner_distances",
    "winners_and_sums",
    "winners_of",
    "wiring_of",
]
