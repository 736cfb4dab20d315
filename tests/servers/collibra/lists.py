"""The core API's lists: their filters and their two ways of paging."""

from urllib.parse import parse_qs

from tests.servers.fake import Refusal

_BY_CURSOR = ("assets", "attributes", "relations", "domains", "communities")
_LARGEST_PAGE = 1000
_REFERENCES = {
    "domainId": "domain",
    "assetId": "asset",
    "typeIds": "type",
    "relationTypeId": "type",
    "sourceId": "source",
    "targetId": "target",
    "resourceIds": "baseResource",
}


def public(row):
    return {key: value for key, value in row.items() if not key.startswith("_")}


def matching(state, collection, request):
    """A parameter that it does not know is ignored, as Collibra does."""
    query = parse_qs(request.query_string)
    rows = _candidates(state, collection, query)
    if "resourceIds" in query and query.get("includeInherited") != ["false"]:
        query["resourceIds"] += list(_above(state, query["resourceIds"][0]))
    for parameter, field in _REFERENCES.items():
        if parameter in query:
            rows = [row for row in rows if row[field]["id"] in query[parameter]]
    if "communityId" in query:
        domains = state.rows["domains"]
        homes = ((row, domains[row["domain"]["id"]] if "domain" in row else row) for row in rows)
        rows = [row for row, home in homes if home["community"]["id"] in query["communityId"]]
    if "userId" in query:
        rows = [row for row in rows if query["userId"][0] in row["_members"]]
    if "name" in query:
        mode = request.query.get("nameMatchMode", "ANYWHERE")
        rows = [row for row in rows if _is_named(row["name"], query["name"][0], mode)]
    return rows


def page(rows, collection, query):
    limit = int(query.get("limit", 0)) or _LARGEST_PAGE
    if limit > _LARGEST_PAGE or {"cursor", "offset"} <= query.keys():
        raise Refusal(400, "the limit is 1000 at most, and a cursor cannot go with an offset")
    by_cursor = "cursor" in query and collection in _BY_CURSOR
    start = int(query.get("cursor" if by_cursor else "offset") or 0)
    answer = {"limit": limit, "results": [public(row) for row in rows[start : start + limit]]}
    if by_cursor:
        more = {"nextCursor": str(start + limit)} if start + limit < len(rows) else {}
        return {"total": -1, "offset": -1, **answer, **more}
    counted = int(query.get("countLimit", -1))
    return {
        "total": len(rows) if counted < 0 else min(len(rows), counted),
        "offset": start,
        **answer,
    }


def _candidates(state, collection, query):
    if collection == "tags":
        return [{"id": name, "name": name} for name in state.tags]
    if collection not in state.rows:
        raise Refusal(404, f"no list of {collection}")
    for parameter in ("assetId", "sourceId", "targetId"):
        if parameter in query:
            return state.of_asset(collection, query[parameter][0])
    if "tagNames" in query:
        tagged = {one for name in query["tagNames"] for one in state.tags.get(name, ())}
        return [state.rows["assets"][asset_id] for asset_id in sorted(tagged)]
    return list(state.rows[collection].values())


def _above(state, resource_id):
    for collection, field in (
        ("assets", "domain"),
        ("domains", "community"),
        ("communities", "parent"),
    ):
        if outer := state.rows[collection].get(resource_id, {}).get(field):
            resource_id = outer["id"]
            yield resource_id


def _is_named(name, wanted, mode):
    if mode == "EXACT":
        return name == wanted
    return (
        name.lower().startswith(wanted.lower())
        if mode == "START"
        else wanted.lower() in name.lower()
    )
