"""One reader for each section of a model file."""
