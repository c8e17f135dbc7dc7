"""From graphs to the static tables that a map reads."""
