from provisa_dagster.publish.differences import differences


def listed(before, after):
    return [(each.path, each.change) for each in differences(before, after)]


def test_entries_of_a_list_are_followed_by_name():
    before = {"columns": [{"name": "a", "type": "int"}, {"name": "{}", "type": "int"}]}
    after = {"columns": [{"name": "new"}, {"name": "{}", "type": "text"}]}
    assert listed(before, after) == [
        ("columns[a]", "remove"),
        ("columns[{}].type", "change"),
        ("columns[new]", "add"),
    ]


def test_unnamed_entries_are_added_and_removed():
    assert listed({"tags": ["a", "b"]}, {"tags": ["b", "c"]}) == [
        ("tags[]", "remove"),
        ("tags[]", "add"),
    ]


def test_a_new_order_is_still_a_change():
    assert listed({"tags": ["a", "b"]}, {"tags": ["b", "a"]}) == [("tags", "change")]
