"""Damaged YAML, JSON and workbooks are refused clearly, or else planned for every provider."""

import copy
import io
import json
import zipfile
from functools import cache

import openpyxl
import yaml

from provisa_dagster.orgs.effective import load_org
from provisa_dagster.orgs.org import Org
from provisa_dagster.problems import BadInput
from provisa_dagster.publish.preview import preview
from provisa_dagster.publish.review import review
from provisa_dagster.sources.workbook.writer import to_workbook
from tests.conformance.shop import Shop
from tests.model.test_any_shape import EVERY_SECTION, ODD, slots
from tests.servers.harness import harness_of, providers

_VALUES = (
    *ODD,
    *(-1, 1e308, float("nan"), 10**30, "9" * 5000, "a.b.c.d", "\0", "\ud800", "İß\u202e", "../x"),
    *("${", "${env:}", "${secret:../x}", "=1+1", "2026-02-30", "http://[", "* * * * *", "{a}%s"),
)
_BYTES = (
    *(b"", b"\n", b"\t", b"\r", b"\0", b"\xff", b"\xef\xbb\xbf", b"\n---\n", b"[" * 3000),
    *(b"&a ", b"*a ", b"<<: ", b"!!binary ", b"!x ", b"? ", b": ", b"- ", b"|", b"\\ud800"),
    *(bytes([each]) for each in b"\"'{}[],#%<>&/9e"),
)


@cache
def _seeds():
    models = [dict(Shop()), yaml.safe_load(EVERY_SECTION) | _roles()]
    seeds = []
    for provider in providers():
        with harness_of(provider).fake() as fake:
            settings = fake.settings()
        seeds += (model | settings for model in models)
    return json.loads(json.dumps(seeds))


def _roles():
    roles = yaml.safe_load(EVERY_SECTION)["roles"]
    return {
        "roles": [*roles, {"id": "catalog_reader", "domain_access": ["*"], "parent_role_id": "r"}]
    }


@cache
def _workbook(number):
    return to_workbook(_seeds()[number])


def _reshaped(rng):
    model = copy.deepcopy(rng.choice(_seeds()))
    for _ in range(rng.choice([1, 1, 2, 4])):
        (holder, key), (other, its_key) = rng.choices(list(slots(model)), k=2)
        if rng.random() < 0.2:
            del holder[key]
        else:
            holder[key] = copy.deepcopy(rng.choice([rng.choice(_VALUES), other[its_key]]))
    return model


def _scratched(rng, content):
    for _ in range(rng.choice([1, 1, 3])):
        at, other = rng.randrange(len(content) + 1), rng.randrange(len(content) + 1)
        put = rng.choice([*_BYTES, *[content[other : other + rng.randrange(80)]] * 9])
        content = content[:at] + put + content[at + rng.choice([0, 0, 1, 1, 9, 10**6]) :]
    return content


def _retyped_cells(rng, content):
    book, saved = openpyxl.load_workbook(io.BytesIO(content)), io.BytesIO()
    for sheet in rng.choices(book.worksheets, k=rng.randint(1, 3)):
        cell = sheet.cell(rng.randint(1, sheet.max_row + 1), rng.randint(1, sheet.max_column + 1))
        value = rng.choice([*_VALUES, "[a", "{a: *b}", "#N/A"])
        cell.value = value if isinstance(value, int | None) else ascii(value).strip("'")
    book.save(saved)
    return saved.getvalue()


def _scratched_part(rng, content):
    saved = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(saved, "w") as new:
        chosen = rng.choice(old.namelist())
        for name in old.namelist():
            new.writestr(
                name, _scratched(rng, old.read(name)) if name == chosen else old.read(name)
            )
    return saved.getvalue()


def _damaged(rng):
    if rng.random() < 0.15:
        damage = rng.choice([_scratched, _scratched_part, _scratched_part, _retyped_cells])
        return "model.xlsx", damage(rng, _workbook(rng.randrange(2)))
    name, dump = rng.choice([("model.json", json.dumps), ("model.yaml", yaml.safe_dump)])
    if rng.random() < 0.7:
        return name, dump(_reshaped(rng)).encode()
    return name, _scratched(rng, dump(rng.choice(_seeds())).encode())


def attempt(rng, folder):
    name, content = _damaged(rng)
    (folder / name).write_bytes(content)
    try:
        effective = load_org(Org(model=str(folder / name)))
        review(effective)
        json.dumps(preview(effective, None).document(), ensure_ascii=False).encode()
    except BadInput as refusal:
        assert all(problem.message for problem in refusal.problems)
        return False
    return True
