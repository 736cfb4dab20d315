"""Databricks Unity Catalog: a fake of a workspace, and a view."""

from tests.servers.harness import Harness
from tests.servers.unity_catalog.fake import FakeDatabricks
from tests.servers.unity_catalog.view import UnityView
from tests.servers.view import Ability

HARNESS = Harness(
    abilities=~(
        Ability.COLUMN_TYPES
        | Ability.LINEAGE
        | Ability.RELATIONSHIPS
        | Ability.TERMS
        | Ability.CONTRACTS
        | Ability.HISTORY
        | Ability.ADD_OWNER
    ),
    view=UnityView,
    fake=FakeDatabricks,
    inapplicable={
        "test_a_stewards_column_tag_is_read_back_without_ours": "a tag's key has no dot",
        "test_awkward_table_names_stay_apart_and_can_be_retired": "Unity Catalog allows no space, "
        "dot or slash in a table's name, so those tables cannot be landed for a view to read",
    },
)
