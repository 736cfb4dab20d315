"""DataHub's keyed JSON patch: a list is addressed by the fields that the patch names."""

from tests.servers.fake import Refusal

_TEMPLATES = {
    "globalTags": {"tags": []},
    "glossaryTerms": {"terms": []},
    "ownership": {"owners": []},
}


def patched(aspect, held, patch):
    if aspect not in _TEMPLATES:
        raise Refusal(422, f"this fake has no patch template for {aspect}")
    value = dict(held or _TEMPLATES[aspect])
    keys = patch["arrayPrimaryKeys"]
    lists = {name: {_key(each, keys[name]): each for each in value[name]} for name in keys}
    for step in patch["patch"]:
        segments = step["path"].split("/")[1:]
        name, *key = (each.replace("~1", "/").replace("~0", "~") for each in segments)
        if step["op"] not in ("add", "remove") or len(key) != len(keys.get(name, ())):
            raise Refusal(422, f"cannot {step['op']} at {step['path']}")
        within, key = (lists[name], tuple(key)) if key else (value, name)
        if step["op"] == "add":
            within[key] = step["value"]
        else:
            within.pop(key, None)
    return value | {name: list(entries.values()) for name, entries in lists.items()}


def _key(entry, fields):
    def at(path):
        *parents, last = path.split("␟")
        node = entry
        for parent in parents:
            node = node.get(parent, {})
        return node.get(last, "")

    return tuple(map(at, fields))
