"""The binned card: one linear programme chooses all the bins and their points together."""
