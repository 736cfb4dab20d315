"""The wiki as its readers and stewards use it."""

import json
from urllib.parse import quote

from tests.servers.view import CatalogView, Column, Table, observer


class WikiView(CatalogView):
    def __init__(self, place):
        super().__init__(place)
        self.http = observer(
            f"{place.catalog['endpoint']}/api/spaces/{place.namespace}",
            headers={"Authorization": f"Bearer {place.catalog['api_key']}"},
        )

    def close(self):
        self.http.close()

    def tables(self):
        return [
            Table(
                page["title"],
                description=page["description"],
                columns=tuple(
                    Column(each["name"], each["type"], each["description"])
                    for each in page["columns"]
                ),
                tags=tuple(page["labels"]),
                owners=tuple(page["owners"]),
            )
            for page in self._pages()
        ]

    def text(self):
        return json.dumps(list(self._pages()), ensure_ascii=False)

    def add_tag(self, table, tag):
        self._append(table, "labels", tag)

    def add_owner(self, table, owner):
        self._append(table, "owners", owner)

    def edit_description(self, table, description):
        self._send("PATCH", table, json={"description": description})

    def create_unmarked(self, table, description):
        self.edit_description(table, description)

    def delete_table(self, table):
        self._send("DELETE", table)

    def _pages(self):
        after = ""
        while after is not None:
            listing = self.http.get("/pages", params={"after": after}).raise_for_status().json()
            yield from listing["pages"]
            after = listing["next"]

    def _append(self, table, field, value):
        values = self._send("GET", table).json()[field]
        self._send("PATCH", table, json={field: [*values, value]})

    def _send(self, method, table, **content):
        path = f"/pages/{quote(table, safe='')}"
        return self.http.request(method, path, **content).raise_for_status()
