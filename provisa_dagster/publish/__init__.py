"""The one engine: plan, order, write, retire and report."""
