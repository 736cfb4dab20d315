"""HTTP on loopback: sockets in, `Request` out, `Response` back."""

import gzip
import json
import socket
import sys
import threading
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote


@dataclass(frozen=True, slots=True)
class Request:
    method: str
    path: str
    """As sent, still percent-encoded."""
    query_string: str
    headers: Message
    body: bytes

    @property
    def query(self):
        return dict(parse_qsl(self.query_string, keep_blank_values=True))

    def json(self):
        try:
            return json.loads(self.body)
        except ValueError as error:
            raise Refusal(400, f"the body is not JSON: {error}") from None

    @property
    def text(self):
        """The address and body, for searching."""
        return unquote(f"{self.path}?{self.query_string}\n") + self.body.decode(errors="replace")


@dataclass(frozen=True, slots=True)
class Response:
    status: int = 200
    body: object = None
    """Bytes go as they are, None as no body, and anything else as JSON."""
    headers: Mapping[str, str] = field(default_factory=dict)

    def encoded(self):
        if self.body is None or isinstance(self.body, bytes):
            return self
        headers = {"Content-Type": "application/json", **self.headers}
        return Response(self.status, json.dumps(self.body).encode(), headers)


class Refusal(Exception):
    """Raised in a route, to answer with an error in the vendor's form."""

    def __init__(self, status, message):
        super().__init__(message)
        self.status = status


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def _serve(self):
        path, _, query = self.path.partition("?")
        response = self.server.answer(
            Request(self.command, path, query, self.headers, self._body())
        )
        if response is None:
            self.close_connection = True
            return
        response = response.encoded()
        body = response.body or b""
        self.send_response(response.status)
        for name, value in {**response.headers, "Content-Length": len(body)}.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    do_GET = do_HEAD = do_POST = do_PUT = do_PATCH = do_DELETE = _serve

    def _body(self):
        if self.headers.get("Transfer-Encoding", "").lower() == "chunked":
            body = b"".join(self._chunks())
        else:
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        return gzip.decompress(body) if self.headers.get("Content-Encoding") == "gzip" else body

    def _chunks(self):
        while size := int(self.rfile.readline(), 16):
            yield self.rfile.read(size)
            self.rfile.readline()
        self.rfile.readline()

    def log_message(self, *_):
        pass


class Listener(ThreadingHTTPServer):
    """Serves `answer(request)` on a free loopback port. An answer of None drops the connection."""

    request_queue_size = 1024

    def __init__(self, answer, tls=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        if tls:
            self.socket = tls.wrap_socket(
                self.socket, server_side=True, do_handshake_on_connect=False
            )
        self.answer = answer
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_address[1]}"
        self._connections = set()
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def process_request(self, request, client_address):
        self._connections.add(request)
        super().process_request(request, client_address)

    def close_request(self, request):
        self._connections.discard(request)
        super().close_request(request)

    def handle_error(self, request, client_address):
        if not isinstance(sys.exception(), OSError):  # a client that gave up is no news
            super().handle_error(request, client_address)

    def stop(self):
        self.shutdown()
        for connection in self._connections.copy():
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)
        self.server_close()
