"""What a steward does in DataHub's web app. It is a part of the view."""

STAMP = {"time": 1, "actor": "urn:li:corpuser:retail-steward"}


class Steward:
    def urn_of(self, table):
        (urn,) = (each.id for each in self.tables() if each.name == table)
        return urn

    def add_tag(self, table, tag):
        self.append(self.urn_of(table), "globalTags", "tags", {"tag": f"urn:li:tag:{tag}"})

    def add_owner(self, table, owner):
        entry = {"owner": f"urn:li:corpuser:{owner}", "type": "TECHNICAL_OWNER"}
        self.append(self.urn_of(table), "ownership", "owners", entry)

    def edit_description(self, table, description):
        self.put(self.urn_of(table), editableDatasetProperties={"description": description})

    def remove_tag(self, table, tag):
        urn = self.urn_of(table)
        kept = [entry for name, entry in self._labels(self.aspects(urn)) if name != f"tag.{tag}"]
        self.put(urn, globalTags={"tags": kept})

    def delete_table(self, table):
        self.delete(self.urn_of(table))

    def create_unmarked(self, table, description):
        name = f"{self._prefix}{table},{self.place.catalog.get('env', 'PROD')}"
        urn = f"urn:li:dataset:(urn:li:dataPlatform:postgres,{name})"
        self.put(urn, datasetProperties={"description": description})

    def edit_field(self, dataset, path, **changes):
        held = self.aspects(dataset).get("editableSchemaMetadata", {})
        fields = {each["fieldPath"]: each for each in held.get("editableSchemaFieldInfo", ())}
        fields[path] = fields.get(path, {"fieldPath": path}) | changes
        self.put(dataset, editableSchemaMetadata={"editableSchemaFieldInfo": [*fields.values()]})

    def edit_column_description(self, table, column, description):
        self.edit_field(self.urn_of(table), column, description=description)

    def tag_column(self, table, column, tag):
        urn = f"urn:li:tag:{tag.encode().hex()}"  # the web app makes up an id
        self.put(urn, tagProperties={"name": tag})
        self.edit_field(self.urn_of(table), column, globalTags={"tags": [{"tag": urn}]})

    def untag_column(self, table, column, tag):
        self.edit_field(self.urn_of(table), column, globalTags={"tags": []})

    def link_term(self, table, column, term):
        terms = self.entities("glossaryTerm").items()
        links = [{"urn": urn} for urn, held in terms if held["glossaryTermInfo"]["name"] == term]
        linked = {"terms": links, "auditStamp": STAMP}
        self.edit_field(self.urn_of(table), column, glossaryTerms=linked)
