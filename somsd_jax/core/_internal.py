"""What the rest of the package may use of the core besides its public names. `lint-imports` allows no other way in."""

from ._checks import check_fits
from ._contexts.blocks import name_of
from ._contexts.builtin import KINDS
from ._contexts.context import Context, kind_of
from ._contexts.spec import Spec, as_read, learn_spec, plain_spec, unscaled_spec, usual_context
from ._fast.batch import update_from_table
from ._idle import near_copies
from ._map import SomWithDistance, in_precision
from ._measures import quantization, variances
from ._measures.index import Index, as_winners, mean_over_all_units
from ._measures.moments import Moments
from ._measures.names import index_by_name, parse_name
from ._measures.purity import purity, usage
from ._measures.quantization import label_error_of_numbers, squared_errors, winner_distances
from ._measures.variances import category_squares, moments_by_column, variance_by_unit
from ._mu import (
    AdaptiveMu,
    Mu,
    balance_of,
    check_weights,
    describe_mu,
    mu_as_text,
    mu_as_written,
    mu_from_squared,
    mu_to_squared,
    n_groups,
    plan_mu,
)
from ._neighbourhood import NAMES, Neighbourhood
from ._packed import inputs_on
from ._parts import describe_parts, describe_rule, is_same_part
from ._prepare import Examples, as_examples, describe_examples, prepare_for, prepare_to_encode
from ._random import as_key, describe_key
from ._recipe import Recipe, RecipeName, choose_recipe, describe_recipe, slots_of_recipe
from ._rules import Batch, Epoch, Info, Online, Rule, plan_epochs, rule_for, tidy_after_means, with_defaults
from ._schedules import Decay, Shape
from ._stack import encode_stack
from ._steps import resolve, search, uses_kernel, winners_and_sums, winners_of
from ._supervision import Form, Supervised, with_supervision
from ._train import State, close_level, init, open_level, replaced, update
from ._trainer import check_read_alike
