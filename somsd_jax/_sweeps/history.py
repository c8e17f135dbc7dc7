"""The epochs of a sweep's runs. They are kept in one cell of each row, so that one file holds all of a run."""

import json

import pandas as pd

from .._base.errors import InputError, check_type
from .columns import BOOKKEEPING, SETTINGS
from .statistics import holds_names


def by_epoch(table: pd.DataFrame) -> pd.DataFrame:
    """The table of a sweep with monitors, with a row for each epoch of each level.

    A row has the run's settings, any column of text that you added, and what `Model.history` has for that epoch,
    except the radius and the rate. Runs that had no monitor are left out.
    """
    check_type("the table", table, pd.DataFrame, "a pandas DataFrame")
    if "history" not in table or table["history"].isna().all():
        raise InputError("the table has no history; give the sweep monitors")
    table = table[table["history"].notna()].reset_index(drop=True)
    try:
        epochs = pd.concat({row: pd.DataFrame(json.loads(cell)) for row, cell in enumerate(table["history"])})
    except (TypeError, ValueError) as error:
        raise InputError(f"the table's column history is damaged: {error}") from None
    kept = [
        name
        for name in table.columns.difference(epochs.columns, sort=False)
        if name in ("run", "seed", "level", *SETTINGS) or (name not in BOOKKEEPING and holds_names(table[name]))
    ]
    return table[kept].join(epochs.droplevel(1)).reset_index(drop=True)
