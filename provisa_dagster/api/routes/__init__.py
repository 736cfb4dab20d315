"""One module per group of routes, each with the shapes of its requests and answers."""
