"""What the fake account holds. A name is a tuple that starts with its database."""

from dataclasses import dataclass, field

from tests.servers.snowflake_horizon.grammar import SqlError, absent

DATABASE = "ANALYTICS"


@dataclass
class Key:
    columns: tuple
    parent: tuple | None = None
    """None for the primary key."""
    parent_columns: tuple = ()


@dataclass
class Relation:
    kind: str
    columns: dict
    """By name, the comment."""
    comment: str = ""
    secure: bool = False
    text: str = ""
    tags: dict = field(default_factory=dict)
    """By column (None for the whole) and tag, the value."""
    keys: dict = field(default_factory=dict)


@dataclass
class Schema:
    comment: str = ""
    relations: dict = field(default_factory=dict)
    tags: set = field(default_factory=set)


@dataclass
class Share:
    comment: str = ""
    grants: dict = field(default_factory=dict)
    """By name, the privilege and the kind of object."""

    @property
    def database(self):
        return next((name[0] for name in self.grants if len(name) == 1), "")


@dataclass
class Listing:
    share: str
    revisions: dict = field(default_factory=dict)
    state: str = "DRAFT"


@dataclass
class Account:
    databases: tuple = (DATABASE, "ARCHIVE")
    schemas: dict = field(default_factory=dict)
    shares: dict = field(default_factory=dict)
    listings: dict = field(default_factory=dict)
    has_tables: bool = False
    """Until somebody lands a table, every table that a view reads is taken to be there."""

    def database(self, name):
        if name[0] not in self.databases:
            raise absent("Database", name[:1])

    def schema(self, name):
        self.database(name)
        if name[:2] not in self.schemas:
            raise absent("Schema", name[:2])
        return self.schemas[name[:2]]

    def relation(self, name, kind=None):
        found = self.schema(name).relations.get(name[-1]) if len(name) == 3 else None
        if found is None:
            raise absent("Object", name)
        if kind not in (None, found.kind):
            raise SqlError(f"Object found is of type '{found.kind}', not '{kind}'.", 2203)
        return found

    def share(self, name):
        if name not in self.shares:
            raise absent("Share", [name])
        return self.shares[name]

    def listing(self, name):
        if name not in self.listings:
            raise absent("Listing", [name])
        return self.listings[name]

    def remove(self, name):
        """A dropped object leaves every share, even if another takes its name."""
        self.schema(name).relations.pop(name[2], None)
        for share in self.shares.values():
            share.grants.pop(name, None)


def already_exists(name):
    return SqlError(f"Object '{'.'.join(name)}' already exists.", 2002)
