"""BigQuery and Analytics Hub: a fake of a project, and a view."""

from tests.servers.analytics_hub.fake import FakeBigQuery
from tests.servers.analytics_hub.view import AnalyticsHubView
from tests.servers.harness import Harness
from tests.servers.view import Ability

HARNESS = Harness(
    abilities=~(
        Ability.COLUMN_TYPES
        | Ability.COLUMN_TAGS
        | Ability.LINEAGE
        | Ability.RELATIONSHIPS
        | Ability.TERMS
        | Ability.CONTRACTS
        | Ability.HISTORY
        | Ability.ADD_OWNER
    ),
    view=AnalyticsHubView,
    fake=FakeBigQuery,
    inapplicable={
        "test_awkward_table_names_stay_apart_and_can_be_retired": "a BigQuery table's name has no "
        "punctuation but _ and dashes, so those tables cannot be landed for a view to read",
        "test_awkward_column_names_stay_apart": "a BigQuery column's name has no dot, comma, "
        "double quote, slash, backslash, parenthesis or question mark",
    },
)
