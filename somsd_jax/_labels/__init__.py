"""From the attributes that a reader found to `Graphs`: the choice of labels, class, target and order."""
