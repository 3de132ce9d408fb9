"""Documents and spreadsheets, made into personas."""
