"""What answers on `serve --port`: `/healthz`, and a redirect to Dagster's UI."""

import json
import sys
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from provisa_dagster.publish.changes import daemon_alive
from provisa_dagster.store.store import Store, StoreUnavailable


def main(host: str, port: str, ui_url: str) -> None:
    store = Store.open()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            body = b""
            if self.path.partition("?")[0] == "/healthz":
                health = _health(store)
                body = json.dumps(health).encode()
                self.send_response(HTTPStatus.OK if health["ok"] else 503)
                self.send_header("Content-Type", "application/json")
            else:
                self.send_response(HTTPStatus.FOUND)
                self.send_header("Location", ui_url)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_: object) -> None:
            """A probe every few seconds is not news."""

    ThreadingHTTPServer((host, int(port)), Handler).serve_forever()


def _health(store: Store) -> dict[str, bool]:
    try:
        daemon = daemon_alive(store)
    except StoreUnavailable:
        return {"ok": False, "store": False, "daemon": False}
    return {"ok": daemon, "store": True, "daemon": daemon}


if __name__ == "__main__":
    main(*sys.argv[1:])
