"""The base of every fake HTTP catalog.

A subclass gives `empty_state`, `settings` and its `@route` methods. Routes run one at a time, so
they need no locking of their own; latency and faults happen outside that lock.
"""

import base64
import copy
import re
import threading
import time
import traceback
from collections import Counter
from dataclasses import replace
from urllib.parse import unquote

from tests.servers.faults import REFUSED, Faults
from tests.servers.wire import Listener, Refusal, Request, Response

__all__ = ["FakeServer", "Refusal", "Request", "Response", "route"]

OBSERVER = "provisa-dagster-tests"
"""The User-Agent of a test that looks on. It meets no latency or fault, and is not counted."""
STATS_PATH = "/_fake/stats"


def route(method, pattern):
    """Serve `method` at `pattern`, as `(self, request, **parts)`. The first route to match wins.

    `{name}` is one segment of the raw path and `{name:path}` several; both arrive decoded.
    Return a `Response`, or a JSON value for a 200, or raise a `Refusal`.
    """
    expression = re.sub(
        r"\\{(\w+)(:path)?\\}",
        lambda part: f"(?P<{part[1]}>{'.+' if part[2] else '[^/]+'})",
        re.escape(pattern),
    )

    def register(handler):
        handler.routes = [*getattr(handler, "routes", []), (method, re.compile(expression))]
        return handler

    return register


class FakeServer:
    secret = "fake-secret-7f3a9c"
    """The token or password it asks for. None lets everyone in."""

    def __init__(self, *, latency_ms=0, keep_bodies=True):
        self.latency_ms = latency_ms
        self.keep_bodies = keep_bodies
        self.faults = Faults()
        self.state = self.empty_state()
        self.lock = threading.RLock()
        self._routes = self._declared_routes()
        self._crashes = []
        self._in_flight = 0
        self.forget_requests()

    # What a subclass gives, and what it may change.

    def empty_state(self):
        """All that the catalog stores, as one value that can be deep-copied."""
        raise NotImplementedError

    def settings(self):
        """The top-level settings that publish here: see `harness.settings_for`."""
        raise NotImplementedError

    def error(self, status, message):
        """An error in the vendor's form."""
        return Response(status, {"code": status, "message": message})

    def is_write(self, request):
        """Override it where searches or sign-ins are POSTed."""
        return request.method not in ("GET", "HEAD")

    def is_authorized(self, request):
        scheme, _, value = request.headers.get("Authorization", "").partition(" ")
        if scheme == "Basic":
            value = base64.b64decode(value).decode().partition(":")[2]
        return self.secret is None or value == self.secret

    def refuse(self, request):
        """The answer to a write that `faults.refuse_writes` strikes.

        Where the vendor refuses single items of a request, return None, and have the route ask
        `self.faults.refuses(text)` about each.
        """
        return self.error(400, REFUSED)

    def secrets(self):
        """The texts that no report or log may show."""
        return [self.secret] if self.secret else []

    def tls(self):
        """An `ssl.SSLContext`, for a client that insists on HTTPS."""

    # What a test uses.

    def __enter__(self):
        self._listener = Listener(self._answer, self.tls())
        self.url = self._listener.url
        return self

    def __exit__(self, *_):
        self.heal()
        self._listener.stop()
        assert not self._crashes, f"a route of the fake crashed:\n{self._crashes[0]}"

    def heal(self):
        self.faults = Faults()

    def save(self):
        with self.lock:
            return copy.deepcopy(self.state)

    def restore(self, saved):
        with self.lock:
            self.state = copy.deepcopy(saved)

    def wipe(self):
        self.restore(self.empty_state())

    def forget_requests(self):
        with self.lock:
            self.requests = []
            self.statuses = Counter()
            """How often each status was answered; None counts the dropped connections."""
            self.peak_concurrency = 0

    @property
    def writes(self):
        return [request for request in self.requests if self.is_write(request)]

    def received_text(self):
        """Every address and body that was sent here, whether or not it was stored."""
        assert self.keep_bodies, "this fake was told not to keep bodies"
        return "\n".join(request.text for request in self.requests)

    def stats(self):
        with self.lock:
            return {
                "requests": len(self.requests),
                "peak_concurrency": self.peak_concurrency,
                "statuses": {str(status): count for status, count in self.statuses.items()},
            }

    # The way of a request.

    def _answer(self, request):
        if request.path == STATS_PATH:
            stats = self.stats()
            if request.method == "DELETE":
                self.forget_requests()
            return Response(200, stats)
        if request.headers.get("User-Agent") == OBSERVER:
            return self._dispatch(request)
        with self.lock:
            self.requests.append(request if self.keep_bodies else replace(request, body=b""))
            number = len(self.requests)
            self._in_flight += 1
            self.peak_concurrency = max(self.peak_concurrency, self._in_flight)
        time.sleep(self.latency_ms / 1000)
        response = self._through_faults(request, number)
        with self.lock:
            self._in_flight -= 1
            self.statuses[response.status if response else None] += 1
        return response

    def _through_faults(self, request, number):
        faults = self.faults
        if faults.on_request:
            faults.on_request()
        while faults.hang and self.faults is faults:
            time.sleep(0.02)
        if faults.down or faults.hang:
            return None
        if turned_away := self._turn_away(request, number) or self._fail(request):
            return turned_away
        response = self._dispatch(request)
        with self.lock:
            landed = faults.after_write and response.status < 300 and self.is_write(request)
            if not landed or not faults.after_write_times:
                return response
            faults.after_write_times -= 1
        return self.error(500, "failed after writing") if faults.after_write == "fail" else None

    def _turn_away(self, request, number):
        """What a gateway in front of the catalog would answer."""
        faults = self.faults
        if faults.impostor:
            return Response(200, b"<html>Welcome</html>", {"Content-Type": "text/html"})
        if faults.unauthorized:
            return self.error(401, f"not accepted: {request.headers.get('Authorization')}")
        if faults.fail_one_in and number % faults.fail_one_in == 0:
            busy = self.error(429 if number // faults.fail_one_in % 2 else 503, "try again later")
            return replace(busy, headers={**busy.headers, "Retry-After": faults.retry_after})
        if faults.max_body_bytes is not None and len(request.body) > faults.max_body_bytes:
            return self.error(413, "the request is too large")
        return None

    def _fail(self, request):
        faults, writing = self.faults, self.is_write(request)
        failing = faults.fail_writes if writing else faults.fail_reads
        if failing is not None and failing in request.text:
            return self.error(500, "internal error")
        if writing and faults.refuse_writes is not None and faults.refuses(request.text):
            return self.refuse(request)
        return None

    def _dispatch(self, request):
        with self.lock:
            try:
                answer = self._call_route(request)
                # Encoded under the lock, since it may be a live part of the state.
                return (answer if isinstance(answer, Response) else Response(200, answer)).encoded()
            except Refusal as refusal:
                return self.error(refusal.status, str(refusal))
            except Exception:
                self._crashes.append(traceback.format_exc())
                return self.error(500, self._crashes[-1])

    def _call_route(self, request):
        if not self.is_authorized(request):
            raise Refusal(401, "the credential is not accepted")
        for method, pattern, handler in self._routes:
            if method == request.method and (match := pattern.fullmatch(request.path)):
                return handler(request, **{k: unquote(v) for k, v in match.groupdict().items()})
        raise Refusal(404, f"no route for {request.method} {request.path}")

    def _declared_routes(self):
        return [
            (method, pattern, getattr(self, name))
            for base in type(self).__mro__
            for name, member in vars(base).items()
            for method, pattern in getattr(member, "routes", ())
        ]
