"""Snowflake Horizon: a share and an organization listing for each data product."""
