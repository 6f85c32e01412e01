"""From files and frames to numbers: sources, the schema, samples and their moments."""
