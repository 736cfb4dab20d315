"""A catalog that is a folder of files."""
