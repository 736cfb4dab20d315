"""The wiki that the README describes."""

from tests.servers.fake import FakeServer, Refusal, Response, route
from tests.servers.harness import settings_for

PAGES = "/api/spaces/{space}/pages"
PAGE = PAGES + "/{title}"
LONGEST_LISTING = 20
BLANK = {
    "managed_by": None,
    "description": None,
    "synced": None,
    "columns": [],
    "labels": [],
    "owners": [],
}


class FakeWiki(FakeServer):
    def empty_state(self):
        return {}

    def settings(self):
        return settings_for("wiki", endpoint=self.url, api_key=self.secret)

    @route("GET", PAGES)
    def list_pages(self, request, space):
        pages = self.state.get(space, {})
        limit = min(int(request.query.get("limit", LONGEST_LISTING)), LONGEST_LISTING)
        after = request.query.get("after", "")
        titles = sorted(title for title in pages if title > after)
        return {
            "pages": [pages[title] for title in titles[:limit]],
            "next": titles[limit - 1] if len(titles) > limit else None,
        }

    @route("GET", PAGE)
    def read_page(self, request, space, title):
        if title not in self.state.get(space, {}):
            raise Refusal(404, f"no page {title}")
        return self.state[space][title]

    @route("PATCH", PAGE)
    def write_page(self, request, space, title):
        fields = request.json()
        if unknown := fields.keys() - BLANK.keys():
            raise Refusal(400, f"unknown fields: {sorted(unknown)}")
        pages = self.state.setdefault(space, {})
        pages[title] = {**pages.get(title, BLANK), **fields, "title": title}
        return pages[title]

    @route("DELETE", PAGE)
    def delete_page(self, request, space, title):
        self.read_page(request, space, title)
        del self.state[space][title]
        return Response(204)
