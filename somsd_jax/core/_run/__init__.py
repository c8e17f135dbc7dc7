"""A whole run: rules, schedules, weights and the trainer."""
