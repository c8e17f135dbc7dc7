"""What `somsd sweep` prints."""

from argparse import Namespace

import pandas as pd

from .._base.errors import InputError, check_whole
from .._sweeps import by_epoch, compare, format_table, summarize
from .._sweeps.statistics import check_confidence
from .output import print_meanings, print_text

_USUAL = "accuracy", "rmse", "E_somsd_per_vertex", "C_pi_1", "e", "E"


def check_summary_flags(arguments: Namespace) -> None:
    check_confidence(arguments.confidence)
    if arguments.decimals is not None:
        check_whole("--decimals", arguments.decimals, 0, 17)


def print_summary(table: pd.DataFrame, arguments: Namespace) -> None:
    """Of each run's top level, so that models with different numbers of levels can be compared."""
    tops, confidence = table[table["level"] == table["levels"] - 1].drop(columns="level"), arguments.confidence
    values = arguments.show or [name for name in _USUAL if name in tops and tops[name].notna().any()]
    interval = f"± half the {100 * confidence:g}% confidence interval, over n seeds" if arguments.seeds > 1 else ""
    place = " of the top level" if table["level"].any() else ""
    try:
        parts = {f"Means{place} {interval}": summarize(tops, values, confidence=confidence)}
        if arguments.baseline:
            baseline = {name: value for part in arguments.baseline for name, value in part.items()}
            title = f"Differences from {', '.join(f'{name} {value}' for name, value in baseline.items())}"
            parts[f"{title}, seed by seed; p is a paired t-test's"] = compare(
                tops, values, baseline, confidence=confidence
            )
        if arguments.monitor and not arguments.history:
            prefixes = ["", "test_"] if arguments.monitor_data else [""]
            watched = [prefix + name for prefix in prefixes for name in arguments.monitor]
            parts["Means by epoch"] = summarize(by_epoch(table), watched, confidence=confidence)
    except InputError as error:
        raise InputError(f"{error}. The runs are in {arguments.output}, and will not be repeated") from None
    mark = "% " if arguments.style == "latex" else ""
    gap = "\n\n" if arguments.style == "markdown" else "\n"
    tables = (format_table(part, arguments.style, decimals=arguments.decimals) for part in parts.values())
    print_text("\n\n".join(mark + title.strip() + gap + text for title, text in zip(parts, tables, strict=True)))
    shown = (name for part in parts.values() for name in part.columns.unique(0))
    print_meanings(shown, "- " if arguments.style == "markdown" else mark)
