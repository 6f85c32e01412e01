"""How good a rule is on cases that it has not seen."""
