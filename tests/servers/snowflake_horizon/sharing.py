"""Shares, their grants, and organization listings."""

import re
from urllib.parse import urlsplit

import yaml

from tests.servers.snowflake_horizon.grammar import (
    SqlError,
    Statement,
    absent,
    matching,
    shown,
    statement,
)
from tests.servers.snowflake_horizon.objects import LIKE
from tests.servers.snowflake_horizon.state import Listing, Share, already_exists

_ON = "(?P<privilege>USAGE|SELECT) ON (?P<kind>DATABASE|SCHEMA|TABLE|VIEW) <name:name>"
_CONTENT = "AS <manifest:text>(?: PUBLISH = (?P<publish>TRUE|FALSE))?"


class Sharing:
    def __init__(self, account):
        self.account = account

    @statement("CREATE SHARE <name:id>(?: COMMENT = <comment:text>)?")
    def create_share(self, _, name, comment=""):
        if name in self.account.shares:
            raise already_exists([name])
        self.account.shares[name] = Share(comment)

    @statement("ALTER SHARE <name:id> SET COMMENT = <comment:text>")
    def comment_on_share(self, _, name, comment):
        self.account.share(name).comment = comment

    @statement("DROP SHARE IF EXISTS <name:id>")
    def drop_share(self, _, name):
        if any(listing.share == name for listing in self.account.listings.values()):
            raise SqlError(f"Share '{name}' is attached to a listing, and cannot be dropped")
        self.account.shares.pop(name, None)

    @statement(f"SHOW SHARES{LIKE}")
    def show_shares(self, _, like=None):
        rows = [
            {"name": name, "kind": "OUTBOUND", "database_name": s.database, "comment": s.comment}
            for name, s in self.account.shares.items()
        ]
        return matching(rows, like)

    @statement(f"GRANT {_ON} TO SHARE <to:id>")
    def grant(self, _, privilege, kind, name, to):
        share = self.account.share(to)
        self._require(privilege, kind, name)
        if share.database not in ("", name[0]):
            raise SqlError("A share can hold objects of one database only", 3033)
        if len(name) > 1 and name[:-1] not in share.grants:
            raise SqlError(f"The share must first be granted USAGE on {shown(name[:-1])}", 3034)
        if kind == "VIEW" and not self.account.relation(name).secure:
            raise SqlError("Non-secure object can only be granted to shares that allow it", 90838)
        share.grants[name] = (privilege, kind)

    @statement(f"REVOKE {_ON} FROM SHARE <share:id>")
    def revoke(self, _, privilege, kind, name, share):
        self._require(privilege, kind, name)
        self.account.share(share).grants.pop(name, None)

    @statement("SHOW GRANTS TO SHARE <share:id>")
    def grants_to(self, _, share):
        return [
            {"privilege": privilege, "granted_on": kind, "name": shown(name)}
            for name, (privilege, kind) in self.account.share(share).grants.items()
        ]

    @statement("SHOW GRANTS ON VIEW <name:name>")
    def grants_on(self, _, name):
        self.account.relation(name, "VIEW")
        return [{"privilege": "OWNERSHIP", "granted_to": "ROLE", "grantee_name": "PUBLISHER"}] + [
            {"privilege": "SELECT", "granted_to": "SHARE", "grantee_name": shown(("FAKE", each))}
            for each, share in self.account.shares.items()
            if name in share.grants
        ]

    @statement(f"CREATE ORGANIZATION LISTING <name:id> SHARE <share:id> {_CONTENT}")
    def create_listing(self, _, name, share, manifest, publish="TRUE"):
        if name in self.account.listings:
            raise already_exists([name])
        if "$" in name or any(each.share == share for each in self.account.listings.values()):
            raise SqlError("a listing's name holds no $, and a share serves one listing")
        self.account.listings[name] = self._revised(Listing(share), manifest, publish)

    @statement(f"ALTER LISTING <name:id> {_CONTENT}")
    def alter_listing(self, _, name, manifest, publish="TRUE"):
        self._revised(self.account.listing(name), manifest, publish)

    @statement("ALTER LISTING <name:id> (?P<action>PUBLISH|UNPUBLISH)")
    def switch_listing(self, _, name, action):
        listing = self.account.listing(name)
        if action == "PUBLISH":
            _publish(listing)
        elif listing.state == "PUBLISHED":
            listing.state = "UNPUBLISHED"

    @statement("DROP LISTING IF EXISTS <name:id>")
    def drop_listing(self, _, name):
        if name in self.account.listings and self.account.listings[name].state == "PUBLISHED":
            raise SqlError("A published listing cannot be dropped")
        self.account.listings.pop(name, None)

    @statement(f"SHOW LISTINGS{LIKE}")
    def show_listings(self, _, like=None):
        listings = self.account.listings.items()
        return matching([{"name": name, "state": each.state} for name, each in listings], like)

    @statement("DESCRIBE LISTING <name:id>(?: REVISION = (?P<revision>DRAFT|PUBLISHED))?")
    def describe_listing(self, _, name, revision="PUBLISHED"):
        listing = self.account.listing(name)
        if revision not in listing.revisions:
            raise absent("Revision", [name, revision])
        manifest = yaml.safe_dump(listing.revisions[revision])  # laid out anew
        return [
            {"manifest_yaml": manifest, "state": listing.state, "share": shown([listing.share])}
        ]

    def _require(self, privilege, kind, name):
        if (privilege == "SELECT") != (kind in ("TABLE", "VIEW")):
            raise SqlError(f"Invalid object type '{kind}' for privilege '{privilege}'.")
        if privilege == "SELECT":
            self.account.relation(name, kind)
        else:
            (self.account.schema if kind == "SCHEMA" else self.account.database)(name)

    def _revised(self, listing, text, publish):
        try:
            manifest = yaml.safe_load(text)
        except yaml.YAMLError as error:
            raise SqlError(f"the manifest is not YAML: {error}") from None
        if fault := next(_faults(manifest, self.account.share(listing.share)), None):
            raise SqlError(f"invalid manifest: {fault}")
        listing.revisions["DRAFT"] = manifest
        if publish == "TRUE":
            _publish(listing)
        return listing


def _publish(listing):
    listing.state = "PUBLISHED"
    if "DRAFT" in listing.revisions:
        listing.revisions["PUBLISHED"] = listing.revisions.pop("DRAFT")


def _faults(manifest, share):
    targets = manifest.get("organization_targets") or {}
    link = urlsplit(manifest.get("resources", {}).get("documentation", "https://example.com"))
    featured = manifest.get("data_dictionary", {}).get("featured", {})
    previewed = manifest.get("data_preview", {}).get("metadata_overrides", {})
    rules = {
        "title": 0 < len(manifest.get("title", "")) <= 110,
        "description": len(manifest.get("description", "")) <= 7_500,
        "organization_targets": targets and all(isinstance(t, list) for t in targets.values()),
        "support_contact": "@" in manifest.get("support_contact", ""),
        "approver_contact": "discovery" not in targets or "approver_contact" in manifest,
        "documentation": link.scheme.startswith("http") and re.search("[a-z]", link.hostname),
        "featured": len(featured.get("objects", ())) <= 5,
        "distribution": "distribution" not in manifest,
    }
    yield from (field for field, met in rules.items() if not met)
    for section in (featured, previewed):
        for each in section.get("objects", ()):
            parsed = Statement(f"{section['database']}.{each['schema']}.{each['name']}")
            if share.grants.get(parsed.values(parsed.shape)) != ("SELECT", each["domain"]):
                yield f"{parsed.sql} is no {each['domain']} of the share"
