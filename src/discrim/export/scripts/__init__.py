"""A model as one function in JavaScript or Python, written for a programmer to read."""
