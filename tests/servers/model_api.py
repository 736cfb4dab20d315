"""The two APIs that a model can come from. `WorkspaceService` is the reference for its contract.

`python -m tests.servers.model_api MODEL` serves a model through both until interrupted.
"""

import hashlib
import json
import sys
import threading
from contextlib import suppress
from dataclasses import replace

import yaml

from provisa_dagster.sources.open import open_source
from provisa_dagster.sources.portable import portable
from tests.servers.fake import FakeServer, Refusal, Response, route


class _ModelServer(FakeServer):
    sends_etags = True

    def __init__(self):
        super().__init__()
        self.spoil = lambda request, body: body
        """What happens to the bytes of each 200 on their way."""

    def empty_state(self):
        return {}

    def error(self, status, message):
        return Response(status, {"detail": message})

    def put(self, org, data):
        with self.lock:
            self.state[org] = json.loads(json.dumps(data))

    def signed(self, path=""):
        return self.url.replace("://", f"://:{self.secret}@") + path

    def _conditional(self, request, response):
        response = response.encoded()
        etag = f'"{hashlib.sha256(response.body).hexdigest()}"'
        if self.sends_etags and request.headers.get("If-None-Match") == etag:
            return Response(304, None, {"ETag": etag})
        headers = {**response.headers, **({"ETag": etag} if self.sends_etags else {})}
        return replace(response, body=self.spoil(request, response.body), headers=headers)


class WorkspaceService(_ModelServer):
    largest_page = 200

    def location(self, org):
        return self.signed(f"/workspaces/{org}/")

    def put(self, org, data):
        revision = hashlib.sha256(json.dumps(data).encode()).hexdigest()
        super().put(org, {"revision": revision, "data": data})

    @route("GET", "/workspaces/{org}/model")
    def manifest(self, request, org):
        revision, data = self._workspace(org)
        counts = {name: len(each) for name, each in data.items() if isinstance(each, list)}
        values = {name: each for name, each in data.items() if name not in counts}
        body = {"org": org, "revision": revision, "counts": counts, "values": values}
        return self._conditional(request, Response(200, body))

    @route("GET", "/workspaces/{org}/model/{section}")
    def page(self, request, org, section):
        revision, data = self._workspace(org)
        if request.query.get("revision") != revision:
            raise Refusal(409, "the model has changed; start again")
        if not isinstance(data.get(section), list):
            raise Refusal(404, "no such section")
        start = int(request.query.get("cursor", 0))
        end = start + min(int(request.query["limit"]), self.largest_page)
        cursor = str(end) if end < len(data[section]) else None
        body = {"revision": revision, "items": data[section][start:end], "next_cursor": cursor}
        return self._conditional(request, Response(200, body))

    def _workspace(self, org):
        if org not in self.state:
            raise Refusal(404, "no such workspace")
        return self.state[org]["revision"], self.state[org]["data"]


class LiveProvisa(_ModelServer):
    """One model, as YAML with sorted keys. It is not known to send ETags."""

    sends_etags = False
    sections = frozenset({"sources", "domains", "roles", "tables", "tag_assignments", "tags"})

    def location(self, org=None):
        return self.signed()

    def put(self, org, data):
        super().put("model", data)

    @route("GET", "/admin/config/live")
    def live(self, request):
        data = self.state["model"]
        if "sections" in request.query:
            asked = request.query["sections"].split(",")
            if not self.sections.issuperset(asked):
                raise Refusal(400, "unknown section")
            data = {name: data[name] for name in asked if name in data}
        body = yaml.dump(data, Dumper=yaml.CSafeDumper, allow_unicode=True).encode()
        headers = {"Content-Type": "application/x-yaml"}
        return self._conditional(request, Response(200, body, headers))


def main(model):
    source = open_source(model)
    org, data = source.load().org, portable(source.document()).data
    with WorkspaceService() as service, LiveProvisa() as provisa, suppress(KeyboardInterrupt):
        for server in (service, provisa):
            server.put(org, data)
            print(server.location(org), flush=True)
        threading.Event().wait()


if __name__ == "__main__":
    main(*sys.argv[1:])
