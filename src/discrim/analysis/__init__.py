"""Smith's stages as whole jobs: derive and validate, test a saved rule, compare methods."""
