from provisa_dagster.api.service import Options
from provisa_dagster.store.tokens import DATA_PRODUCT_READ
from tests.conformance.shop import CUSTOMERS
from tests.readback.desk import SECRET, held
from tests.serving.server import eventually
from tests.serving.tenant import Tenant

THERE = {"catalog": "wide", "table": CUSTOMERS}


def changes(api):
    (comparison,) = api.call("POST", "/admin/readback/pull", THERE)["catalogs"]
    return [change["id"] for change in comparison["changes"]]


def test_what_is_accepted_or_undone_is_published_unasked(api, desk):
    def narrow_says(text):
        eventually(lambda: held(desk.narrow).description == text, f"the text {text}")

    api.sign_in(desk.org, name="Pat")
    desk.model.table(CUSTOMERS)["description"] = "Ours."
    desk.save()
    with api.daemon():
        narrow_says("Ours.")
        eventually(lambda: len(api.get("/admin/reports")) >= 2, "the first publish")
        desk.wide.edit_description(CUSTOMERS, "Theirs.")
        ids = changes(api)
        api.call("POST", "/admin/readback/accept", THERE | {"changes": ids, "lock": True})
        narrow_says("Theirs.")
        assert api.get("/admin/readback")["locks"] == [THERE]
        (line,) = api.get("/admin/readback/accepted", table="customers")["accepted"]
        assert "Pat" in line["actor"]
        assert "description: Theirs." in api.client.get("/admin/readback/accepted.yaml").text
        api.call("POST", "/admin/readback/undo", {"ids": ids})
        narrow_says("Ours.")
        assert held(desk.wide).description == "Theirs."
        api.call("POST", "/admin/readback/unlock", THERE)
        eventually(lambda: held(desk.wide).description == "Ours.", "ours to win again")


def test_an_acceptance_is_refused_whole(api, desk):
    desk.wide.edit_description(CUSTOMERS, f"By {SECRET}.")
    desk.wide.tag_column(CUSTOMERS, "email", "PII.Sensitive")
    wanted = THERE | {"changes": changes(api), "lock": True}
    refusal = api.call("POST", "/admin/readback/accept", wanted, status=400)
    assert "withheld from narrow" in refusal["detail"]
    wanted["allow_disclosure"] = True
    desk.fakes["wide"].faults.down = True
    api.call("POST", "/admin/readback/accept", wanted, status=503)
    desk.fakes["wide"].heal()
    desk.wide.edit_description(CUSTOMERS, "Reworded.")
    api.call("POST", "/admin/readback/accept", wanted, status=409)
    api.service.options = Options(settings_read_only=True)
    api.call("POST", "/admin/readback/accept", THERE | {"changes": changes(api)}, status=403)
    api.call("POST", "/admin/readback/lock", THERE, status=403)
    assert api.get("/admin/readback/accepted")["total"] == 0
    assert api.get("/admin/readback")["locks"] == []


def test_another_org_sees_and_undoes_nothing(api, desk, tmp_path):
    api.list_orgs(desk, Tenant(tmp_path, "other", {}))
    api.sign_in(desk.org)
    desk.wide.tag_column(CUSTOMERS, "birth_year", "PII.Sensitive")
    desk.wide.tag_column(CUSTOMERS, "email", "PII.Sensitive")
    ids = api.call("POST", "/admin/readback/accept", THERE | {"changes": changes(api)})
    api.call("POST", "/admin/classifications/refresh")
    unmasked = api.get("/admin/classifications", masked=False)["columns"]
    assert [(e["column"], e["labels"]) for e in unmasked] == [
        ("birth_year", {"wide": ["PII.Sensitive"]})
    ]
    api.sign_in("other")
    assert api.get("/admin/readback/accepted")["total"] == 0
    assert api.get("/admin/classifications")["total"] == 0
    api.call("POST", "/admin/readback/undo", ids, status=400)
    api.sign_in(desk.org, [DATA_PRODUCT_READ])
    api.call("POST", "/admin/readback/pull", THERE, status=403)
    assert len(desk.accepted()) == 2
