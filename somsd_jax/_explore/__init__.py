"""Questions to a trained map: search, the meaning of its units, outliers, regions and the explorer page."""
