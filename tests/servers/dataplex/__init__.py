"""Dataplex: a fake of it, and a view of that or of a project."""

from tests.servers.dataplex.fake import FakeDataplex
from tests.servers.dataplex.view import DataplexView
from tests.servers.harness import Harness
from tests.servers.view import Ability

HARNESS = Harness(
    abilities=Ability.TERMS
    | Ability.PRODUCTS
    | Ability.MARKS
    | Ability.STORED_ONLY
    | Ability.ADD_TAG
    | Ability.DELETE_TABLE,
    view=DataplexView,
    fake=FakeDataplex,
    inapplicable={
        "test_awkward_table_names_stay_apart_and_can_be_retired": (
            "a BigQuery table's name has only letters, marks, numbers, _, dashes and spaces"
        )
    },
)
