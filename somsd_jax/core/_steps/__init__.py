"""The steps on one map: winners, updates and epochs."""
