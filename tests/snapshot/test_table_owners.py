from provisa_dagster.snapshot.types import Person
from tests.snapshot.models import table


def test_a_table_names_its_owners_by_member_or_address_and_a_former_member_is_left_out(build):
    members = [
        {"id": "desk", "email": "desk@example.com", "roles": ["reader"]},
        {"id": "former", "roles": ["reader"], "expires": "2030-06-01"},
    ]
    owners = [" desk", "desk@example.com", "former", "guest@example.com", "platform-team", ""]
    tables = build(
        table("orders", "id", owners=owners), table("plain", "id"), members=members
    ).snapshot.tables
    assert [each.owners for each in tables] == [
        (
            Person("desk", "desk@example.com"),
            Person("guest@example.com", "guest@example.com"),
            Person("platform-team"),
        ),
        (),
    ]
