"""What one DataZone domain stores, and the rules it keeps. A method is an operation."""

import json
import re
import uuid

from tests.servers.fake import Refusal

DOMAIN, PROJECT, OTHER_PROJECT = "dzd_fake01", "prj_sales", "prj_other"
_STRUCTURE = re.compile(r"\s*structure (\w+) \{((?:\s*(?:@\S+\s+)*\w+: String)*)\s*\}\s*")


def _new_id():
    return uuid.uuid4().hex[:14]


def _found(things, name):
    if name not in things:
        raise Refusal(404, f"{name} was not found")
    return things[name]


def _project(project):
    if project not in (PROJECT, OTHER_PROJECT):
        raise Refusal(403, "User is not permitted to perform this operation")
    return project


def _as_output(form):
    return {key.replace("typeIdentifier", "typeName"): value for key, value in form.items()}


def _add_revision(revisions, record):
    revisions.append(record | {"revision": str(len(revisions) + 1)})
    return revisions[-1]


def _unique(records, field, record):
    if any(
        field in record and r.get(field) == record[field] and r["id"] != record["id"]
        for r in records
    ):
        raise Refusal(409, f"the {field} {record[field]} already exists")


class Domain:
    def __init__(self):
        self.status = "AVAILABLE"
        # Of types, assets and products, each revision is kept.
        self.form_types, self.asset_types, self.assets, self.products = {}, {}, {}, {}
        self.listings, self.glossaries, self.terms = {}, {}, {}
        self.subscribed = set()
        """The ids of products whose listing has a subscriber."""
        self.failing = None
        """The listing of a product with this in its name fails, for good for that revision."""
        self.failed = set()
        self.stalled = False
        """No listing gets beyond CREATING."""
        self.creation_ends = "CREATED"

    def newest(self, things):
        return [revisions[-1] for revisions in things.values()]

    def get_domain(self, identifier):
        _found({DOMAIN: True}, identifier)
        role = "arn:aws:iam::111122223333:role/datazone"
        return {"id": DOMAIN, "status": self.status, "domainExecutionRole": role}

    def get_project(self, identifier):
        project = {"id": _project(identifier), "name": "Sales", "createdBy": "admin"}
        return project | {"projectStatus": "ACTIVE"}

    # Types

    def create_form_type(self, owningProjectIdentifier, status="DISABLED", **form):
        structure = _STRUCTURE.fullmatch(form["model"]["smithy"])
        if not structure or structure[1] != form["name"]:
            raise Refusal(400, "the model must be one structure, named as the form type is")
        form |= {"owningProjectId": _project(owningProjectIdentifier), "status": status}
        return _add_revision(self.form_types.setdefault(form["name"], []), form)

    def get_form_type(self, formTypeIdentifier):
        return _found(self.form_types, formTypeIdentifier)[-1]

    def create_asset_type(self, owningProjectIdentifier, formsInput, **fields):
        for form in formsInput.values():
            self._fields_of(form)
        fields["formsOutput"] = {name: _as_output(form) for name, form in formsInput.items()}
        fields["owningProjectId"] = _project(owningProjectIdentifier)
        return _add_revision(self.asset_types.setdefault(fields["name"], []), fields)

    def get_asset_type(self, identifier):
        return _found(self.asset_types, identifier)[-1]

    def _fields_of(self, form):
        revisions = {r["revision"]: r for r in _found(self.form_types, form.get("typeIdentifier"))}
        form_type = _found(revisions, form.get("typeRevision", str(len(revisions))))
        if form_type["status"] != "ENABLED":
            raise Refusal(400, "the form type is disabled")
        return re.findall(r"(\w+): String", form_type["model"]["smithy"])

    def _content(self, formsInput=(), **fields):
        """All that a revision holds. Nothing carries over from the one before."""
        for form in formsInput:
            known = self._fields_of(form)
            for name, value in json.loads(form["content"]).items():
                if name not in known or not isinstance(value, str):
                    raise Refusal(400, f"{name} does not fit the form {form['formName']}")
        for term in fields.get("glossaryTerms", ()):
            _found(self.terms, term)
        return fields | {"formsOutput": [_as_output(form) for form in formsInput]}

    # Assets

    def create_asset(self, owningProjectIdentifier, **fields):
        asset = {"id": _new_id(), "owningProjectId": _project(owningProjectIdentifier), **fields}
        _unique(self.newest(self.assets), "externalIdentifier", asset)
        asset = self._asset(asset)
        return _add_revision(self.assets.setdefault(asset["id"], []), asset)

    def create_asset_revision(self, identifier, **fields):
        revisions = _found(self.assets, identifier)
        fixed = ("id", "owningProjectId", "typeIdentifier", "externalIdentifier")
        kept = {key: value for key, value in revisions[-1].items() if key in fixed}
        return _add_revision(revisions, self._asset(kept | fields))

    def _asset(self, fields):
        asset_type, asset = self.get_asset_type(fields["typeIdentifier"]), self._content(**fields)
        given = {form["formName"] for form in asset["formsOutput"]}
        for name, form in asset_type["formsOutput"].items():
            if form.get("required") and name not in given:
                raise Refusal(400, f"the form {name} is required")
        return {"typeRevision": asset_type["revision"], **asset}

    def get_asset(self, identifier):
        asset, listing = _found(self.assets, identifier)[-1], self.listing_of(identifier)
        shown = listing and {"listingId": listing["id"], "listingStatus": listing["status"]}
        return asset | {"listing": shown} if listing else asset

    def delete_asset(self, identifier):
        _found(self.assets, identifier)
        published = [x["entity"] for x in self.listings.values() if x["status"] == "ACTIVE"]
        for product in (*self.newest(self.products), *published):
            if any(item["identifier"] == identifier for item in product.get("items", ())):
                raise Refusal(409, "the asset is linked to a data product")
        del self.assets[identifier]

    # Data products

    def create_data_product(self, owningProjectIdentifier, **fields):
        return self._product(_new_id(), _project(owningProjectIdentifier), fields)

    def create_data_product_revision(self, identifier, **fields):
        project = _found(self.products, identifier)[-1]["owningProjectId"]
        return self._product(identifier, project, fields)

    def _product(self, identifier, project, fields):
        product = self._content(id=identifier, owningProjectId=project, **fields)
        _unique(self.newest(self.products), "name", product)
        for item in product.get("items", ()):
            revisions = {r["revision"]: r for r in _found(self.assets, item["identifier"])}
            _found(revisions, item.setdefault("revision", str(len(revisions))))
        revisions = self.products.setdefault(identifier, [])
        return _add_revision(revisions, product | {"status": "CREATING"})

    def get_data_product(self, identifier):
        product = _found(self.products, identifier)[-1]
        if product["status"] == "CREATING":
            product["status"] = self.creation_ends
        return product

    def delete_data_product(self, identifier):
        _found(self.products, identifier)
        del self.products[identifier]  # its listing is left dangling

    # Listings

    def listing_of(self, entity_id):
        return next((x for x in self.listings.values() if x["entity"]["id"] == entity_id), None)

    def create_listing_change_set(self, entityIdentifier, entityType, action, entityRevision=None):
        entity = _found(self.assets if entityType == "ASSET" else self.products, entityIdentifier)[
            -1
        ]
        listing = self.listing_of(entityIdentifier)
        if action == "UNPUBLISH":
            if not listing or listing["status"] == "INACTIVE":
                raise Refusal(400, "it is not published")
            listing["status"] = "INACTIVE"
        else:
            if entityRevision not in (None, entity["revision"]):
                raise Refusal(400, "only the newest revision can be published")
            if entityType != "ASSET" and not (entity["status"] == "CREATED" and "items" in entity):
                raise Refusal(400, "the product is empty or not yet created")
            if self.failing and self.failing in entity["name"]:
                self.failed.add((entity["id"], entity["revision"]))
            listing = listing or {"id": _new_id(), "listingRevision": "0"}
            revision = str(int(listing["listingRevision"]) + 1)
            listing |= {"entity": entity, "status": "CREATING", "listingRevision": revision}
            self.listings[listing["id"]] = listing
        return listing | {"listingId": listing["id"]}

    def get_listing(self, identifier):
        listing = _found(self.listings, identifier)
        entity = listing["entity"]
        if listing["status"] == "CREATING" and not self.stalled:
            failed = (entity["id"], entity["revision"]) in self.failed
            listing["status"] = "INACTIVE" if failed else "ACTIVE"
        of = "asset" if "typeIdentifier" in entity else "dataProduct"
        shown = {f"{of}Id": entity["id"], f"{of}Revision": entity["revision"]}
        return listing | {"item": {f"{of}Listing": shown}}

    def delete_listing(self, identifier):
        listing = _found(self.listings, identifier)
        if listing["status"] != "INACTIVE" or listing["entity"]["id"] in self.subscribed:
            raise Refusal(409, "the listing is published or has subscriptions")
        del self.listings[identifier]

    # The glossary

    def create_glossary(self, owningProjectIdentifier, **fields):
        project = _project(owningProjectIdentifier)
        return self._glossary(
            {"id": _new_id(), "owningProjectId": project, "status": "DISABLED"} | fields
        )

    def update_glossary(self, identifier, **fields):
        return self._glossary(self.get_glossary(identifier) | fields)

    def _glossary(self, glossary):
        _unique(self.glossaries.values(), "name", glossary)
        self.glossaries[glossary["id"]] = glossary
        return glossary

    def get_glossary(self, identifier):
        return _found(self.glossaries, identifier)

    def delete_glossary(self, identifier):
        if self.get_glossary(identifier)["status"] != "DISABLED" or self._terms_in(identifier):
            raise Refusal(409, "the glossary must be empty and disabled")
        del self.glossaries[identifier]

    def _terms_in(self, glossary):
        return [term for term in self.terms.values() if term["glossaryId"] == glossary]

    def create_glossary_term(self, glossaryIdentifier, **fields):
        if self.get_glossary(glossaryIdentifier)["status"] != "ENABLED":
            raise Refusal(400, "the glossary is disabled")
        term = {"id": _new_id(), "glossaryId": glossaryIdentifier, "status": "DISABLED"}
        return self._term(term | fields)

    def update_glossary_term(self, identifier, **fields):
        return self._term(self.get_glossary_term(identifier) | fields)

    def _term(self, term):
        _unique(self._terms_in(term["glossaryId"]), "name", term)
        for related in self._related(term):
            _found(self.terms, related)
        self.terms[term["id"]] = term
        return term

    def _related(self, term):
        return [each for ids in term.get("termRelations", {}).values() for each in ids]

    def get_glossary_term(self, identifier):
        return _found(self.terms, identifier)

    def delete_glossary_term(self, identifier):
        records = (*self.newest(self.assets), *self.newest(self.products))
        used = [term for record in records for term in record.get("glossaryTerms", ())]
        used += [related for term in self.terms.values() for related in self._related(term)]
        if identifier in used or self._related(self.get_glossary_term(identifier)):
            raise Refusal(409, "the term is linked to assets or to other terms")
        del self.terms[identifier]

    # Search

    def hits(self, searchScope, owningProjectIdentifier=None, filters=None, **_):
        if searchScope in ("ASSET", "DATA_PRODUCT") and not owningProjectIdentifier:
            raise Refusal(400, "this scope needs owningProjectIdentifier")
        if (
            filters
            and filters["filter"]["attribute"] != "BusinessGlossaryTermForm.businessGlossaryId"
        ):
            raise Refusal(400, "unknown attribute")
        key, records = {
            "ASSET": ("assetItem", self.newest(self.assets)),
            "DATA_PRODUCT": ("dataProductItem", self.newest(self.products)),
            "GLOSSARY": ("glossaryItem", self.glossaries.values()),
            "GLOSSARY_TERM": ("glossaryTermItem", self.terms.values()),
        }[searchScope]
        return [
            (key, record)
            for record in records
            if owningProjectIdentifier in (None, record.get("owningProjectId"))
            and (not filters or record.get("glossaryId") == filters["filter"]["value"])
        ]

    def listing_hits(self):
        return [
            (
                "assetListing" if "typeIdentifier" in x["entity"] else "dataProductListing",
                {
                    "listingId": x["id"],
                    "entityId": x["entity"]["id"],
                    "entityRevision": x["entity"]["revision"],
                    "name": x["entity"]["name"],
                },
            )
            for x in self.listings.values()
            if x["status"] == "ACTIVE"
        ]
