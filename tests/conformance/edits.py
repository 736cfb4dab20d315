"""Random edits to the small model. Each takes the model and a `Random`, and leaves it valid.

Each name or description that an edit makes holds a word found nowhere else, to trace it by.
"""

from tests.conformance.shop import TOTALS, column, masked_for, name_of, row_rule, tag


def word(rng):
    return "".join(rng.choices("bcdfghjkmnpqrtvwxz", k=8))


def is_hidden(column):
    return column["visible_to"] == ["steward"]


def _stored(model):
    return [table for table in model["tables"] if "view_sql" not in table]


def _added(model):
    return model["tables"][4:]


def _new_column(rng):
    return column(word(rng), description=f"Holds {word(rng)}.")


def _toggle(entries, entry):
    (entries.remove if entry in entries else entries.append)(entry)


def add_table(model, rng):
    key = column("id", "bigint", is_primary_key=True)
    model.add_table(word(rng), [key, _new_column(rng), _new_column(rng)], f"About {word(rng)}.")


def remove_table(model, rng):
    for table in rng.sample(_added(model), min(1, len(_added(model)))):
        name = table["table"]
        model.remove_table(name_of(table))
        model["rls_rules"] = [rule for rule in model["rls_rules"] if rule["table_id"] != name]
        model["relationships"] = [r for r in model["relationships"] if r["source_table_id"] != name]


def add_column(model, rng):
    rng.choice(_stored(model))["columns"].append(_new_column(rng))


def drop_column(model, rng):
    for table in _added(model)[-1:]:
        if len(table["columns"]) > 2:
            name = table["columns"].pop()["name"]
            tags = model["tag_assignments"]
            model["tag_assignments"] = [each for each in tags if each.get("column_name") != name]


def describe(model, rng):
    table = rng.choice(model["tables"])
    rng.choice([table, rng.choice(table["columns"])])["description"] = f"Now {word(rng)}."


def retag(model, rng):
    table = rng.choice(model["tables"])
    on = rng.choice([None, table["columns"][-1]["name"]])
    _toggle(model["tag_assignments"], tag(rng.choice(["audited", "seasonal"]), name_of(table), on))


def relate(model, rng):
    for table in _added(model)[-1:]:
        ends = {"source_table_id": table["table"], "target_table_id": "stores"}
        link = {"source_column": "id", "target_column": "id", "cardinality": "many-to-one"}
        _toggle(model["relationships"], {"id": f"at_{table['table']}", **ends, **link})


def rewrite_view(model, rng):
    source = rng.choice(["id", "buyer_id"])
    sql = f"SELECT {source} AS buyer, 'new' AS standing, amount AS spent FROM public.orders"
    model.table(TOTALS)["view_sql"] = sql


def move_to_another_product(model, rng):
    rng.choice(_stored(model))["product_id"] = rng.choice(["trade", "outlets"])


def define_a_term(model, rng):
    term = {"name": "amount", "definition": "A sum of money.", "domains": ["sales"]}
    _toggle(model["glossary_terms"], term)


def change_a_rule(model, rng):
    table = rng.choice(_stored(model))
    if rng.random() < 0.5:
        _toggle(model["rls_rules"], row_rule(name_of(table), "analyst"))
    else:
        last = table["columns"][-1]
        last["masks"] = [] if last.get("masks") else masked_for("support_agent")


def revoke_a_column(model, rng):
    rng.choice(rng.choice(model["tables"])["columns"][1:])["visible_to"] = ["steward"]


def revoke_a_table(model, rng):
    model.hide(name_of(rng.choice(model["tables"])))


def grant_again(model, rng):
    hiding = [table for table in model["tables"] if any(map(is_hidden, table["columns"]))]
    for each in rng.choice(hiding)["columns"]:
        if "canary" not in each["name"]:
            each["visible_to"] = ["*"]


EDITS = (
    *(add_table, remove_table, add_column, drop_column, describe, retag, relate, rewrite_view),
    *(move_to_another_product, define_a_term, change_a_rule),
    *(revoke_a_column, revoke_a_table, grant_again) * 2,
)
