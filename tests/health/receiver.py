"""A webhook on a loopback port."""

import json

from tests.servers.wire import Listener, Response

SECRET = "T0KEN-in-the-path"


class Receiver:
    """It answers with `status`, and quotes the address as careless servers do."""

    def __enter__(self):
        self.status = 200
        self.taken = []
        self.calls = 0
        self._listener = Listener(self._answer, None)
        self.url = f"{self._listener.url}/hooks/{SECRET}?key=1"
        return self

    def __exit__(self, *_):
        self._listener.stop()

    @property
    def events(self):
        return [each["event"] for each in self.taken]

    def _answer(self, request):
        self.calls += 1
        if self.status == 200 and request.path == f"/hooks/{SECRET}":
            self.taken.append(json.loads(request.body))
        return Response(self.status, {"message": f"no hook at {request.path}"})
