"""The charts. Each function takes results and returns a `Chart`, which draws on a given axes."""
