"""Tables. Text, a workbook or a data frame becomes a `Sheet`, and `kinds` tells what its rows are."""
