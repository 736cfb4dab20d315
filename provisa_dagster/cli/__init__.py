"""The command line: parse a request, call one function, present the result."""
