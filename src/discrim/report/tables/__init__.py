"""The tables, by subject. Each function takes results and returns a `Table`."""
