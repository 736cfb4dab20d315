"""What a tenant lacks for a publish: types, roles, users and permissions. It writes nothing."""

from collections.abc import Iterator, Sequence

from provisa_dagster.catalogs.collibra.tenant import Tenant
from provisa_dagster.catalogs.collibra.vocabulary import WORDS
from provisa_dagster.catalogs.protocol import Health, Item, Reach, Skipped
from provisa_dagster.transport.failures import Refused, Unavailable

_ALL_POWERFUL = {"RESOURCE_MANAGE_ALL", "SYSTEM_ADMINISTRATION"}
PERMISSIONS = (
    *(
        f"{what}_{act}"
        for what in ("DOMAIN", "ASSET", "ASSET_ATTRIBUTE")
        for act in ("ADD", "CHANGE", "REMOVE")
    ),
    *(f"ASSET_{what}_CHANGE" for what in ("STATUS", "TYPE", "TAG")),
    *(f"{what}_RESPONSIBILITY_{act}" for what in ("DOMAIN", "ASSET") for act in ("ADD", "REMOVE")),
)


def health(tenant: Tenant) -> Health:
    vocabulary, parent = tenant.vocabulary, tenant.settings.parent_community
    lacking = [name for name in WORDS if name not in vocabulary]
    fatal = [vocabulary.remedy(name) for name in lacking if WORDS[name].essential]
    if parent and not tenant.api.named("/communities", parent):
        fatal.append(f"this account sees no community `{parent}`, which `parent_community` names")
    try:
        warnings = list(_missing_permissions(tenant))
    except (Refused, Unavailable) as error:
        warnings = [f"could not read this account's permissions ({error})"]
    if not fatal:
        return Health(warnings=tuple(warnings))
    warnings += [vocabulary.remedy(name) for name in lacking if not WORDS[name].essential]
    return Health(Reach.UNPREPARED, ". ".join(fatal), tuple(warnings))


def survey(tenant: Tenant, items: Sequence[Item]) -> Iterator[Skipped]:
    """Each lack once, under the first asset that meets it."""
    first_met: dict[str, str] = {}
    for item in items:
        body = item.body
        for name in (body.get("type"), *body.get("attributes", ()), *body.get("links", ())):
            if name and name not in tenant.vocabulary:
                first_met.setdefault(tenant.vocabulary.remedy(name), item.asset)
        for lack in tenant.people.lacking(body.get("holders", {})):
            first_met.setdefault(lack, item.asset)
    return (Skipped(asset, lack, mendable=True) for lack, asset in first_met.items())


def _missing_permissions(tenant: Tenant) -> Iterator[str]:
    """Only warnings: they are inferred from roles, and a tenant may grant them in other ways."""
    api, name, parent = tenant.api, tenant.owner.community, tenant.settings.parent_community
    granted = api.http.json("GET", "/users/current/permissions") or {}
    if _ALL_POWERFUL.intersection(granted.get("globalPermissions", ())):
        return
    ours = api.named("/communities", name)
    community = ours or (api.named("/communities", parent) if parent else None)
    if community is None:
        yield (
            f"this account may not create the top-level community `{name}`; create it and give "
            "the account a role on it, or set `parent_community`"
        )
        return
    holders = {tenant.user_id, *(g["id"] for g in api.listed("/userGroups", userId=tenant.user_id))}
    rows = api.listed("/responsibilities", resourceIds=community["id"], includeInherited=True)
    role_ids = {row["role"]["id"] for row in rows if row["owner"]["id"] in holders}
    held = {
        permission
        for role in tenant.vocabulary.roles
        if role["id"] in role_ids
        for permission in role.get("permissions") or role.get("permissionList") or ()
    }
    needed = PERMISSIONS if ours else ("COMMUNITY_ADD", *PERMISSIONS)
    if missing := [permission for permission in needed if permission not in held]:
        yield (
            f"no role of this account on the community `{community['name']}` has the "
            f"permissions {', '.join(missing)}"
        )
