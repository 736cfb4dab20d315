"""What all warehouses share is tried on the Snowflake fake."""

from tests.catalogs.snowflake_horizon.conftest import account  # noqa: F401
