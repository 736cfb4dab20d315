"""Snowflake: a fake account, and a view of its shares."""

from tests.servers.harness import Harness
from tests.servers.snowflake_horizon.fake import FakeSnowflake
from tests.servers.snowflake_horizon.view import SnowflakeView
from tests.servers.view import Ability

HARNESS = Harness(
    abilities=Ability.DESCRIPTIONS
    | Ability.COLUMNS
    | Ability.SIGNALS
    | Ability.PRODUCTS
    | Ability.MARKS
    | Ability.SHARES_ROWS
    | Ability.STORED_ONLY
    | Ability.ADD_TAG
    | Ability.EDIT_DESCRIPTION
    | Ability.DELETE_TABLE
    | Ability.CREATE_UNMARKED
    | Ability.ADOPT,
    view=SnowflakeView,
    fake=FakeSnowflake,
)
