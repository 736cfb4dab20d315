"""Quality results: taking them in, and delivering them to catalogs."""
