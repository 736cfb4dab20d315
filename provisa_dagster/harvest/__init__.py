"""From a database to draft tables in the model, and the checks that watch them."""
