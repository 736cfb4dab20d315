"""Which orgs exist, and for each its effective model and settings."""
