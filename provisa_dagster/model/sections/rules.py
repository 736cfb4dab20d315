"""`rls_rules`. A rule that cannot be placed is an error: skipping it would hide a restriction."""

from collections.abc import Mapping

from provisa_dagster.model.sections.domains import Domains
from provisa_dagster.model.sections.entry import Entry
from provisa_dagster.model.sections.lookup import Lookup
from provisa_dagster.model.sections.roles import Roles
from provisa_dagster.model.types import RowRule, Tag

_SCOPES = ("table_id", "domain_id", "tag_id", "action_name")


def read_row_rules(
    top: Entry, lookup: Lookup, domains: Domains, roles: Roles, tags: Mapping[str, Tag]
) -> tuple[RowRule, ...]:
    top.warn_if_blank("rls_rules")
    rules = []
    for entry in top.entries("rls_rules", "row rule"):
        scope = _scope(entry)
        if scope == "action_name":
            continue
        if role := entry.required("role_id"):
            roles.check(entry, "role_id", role)
        if not entry.raw("filter"):
            entry.fail("filter", "This is required. Give the condition that rows must meet.")
        if scope == "table_id" and (table := lookup.table(entry, scope, entry.fail)):
            rules.append(RowRule(role, "table", table.name))
        elif scope == "domain_id" and (domain := entry.required(scope)):
            entry.known(scope, domain, "domain", domains.by_id)
            rules.append(RowRule(role, "domain", domain))
        elif scope == "tag_id" and (tag := entry.required(scope)):
            entry.known(scope, tag.partition(":")[0], "tag", tags)
            rules.append(RowRule(role, "tag", tag.partition(":")[0]))
    return tuple(dict.fromkeys(rules))


def _scope(entry: Entry) -> str | None:
    written = [scope for scope in _SCOPES if entry.raw(scope) not in (None, "")]
    if len(written) == 1:
        return written[0]
    entry.fail((), f"A row rule takes exactly one of {', '.join(_SCOPES)}.")
    return None
