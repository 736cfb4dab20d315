"""A Databricks workspace: sign-in, statement execution, and the reads of Unity Catalog's API."""

import base64
import re
import uuid
from urllib.parse import parse_qsl

from tests.servers.fake import OBSERVER, FakeServer, Refusal, Response, route
from tests.servers.faults import REFUSED
from tests.servers.harness import settings_for
from tests.servers.unity_catalog.grammar import SqlError
from tests.servers.unity_catalog.metastore import Metastore
from tests.servers.unity_catalog.statements import execute

STATEMENTS = "/api/2.0/sql/statements"
UNITY = "/api/2.1/unity-catalog"
WAREHOUSE = "a1b2c3d4e5f60718"
CATALOG = "main"
CLIENT = {"client_id": "catalog-publisher", "client_secret": "client-secret-52be"}
_PAGE = 50
_QUERY = re.compile(rb'"statement": ?"(\\n| )*SELECT')
_ERROR_CODES = {401: "UNAUTHENTICATED", 403: "PERMISSION_DENIED", 404: "NOT_FOUND"}


class FakeDatabricks(FakeServer):
    def __init__(self, **options):
        super().__init__(**options)
        self.waits = []
        """The states that each statement passes through, one an answer, before it runs."""
        self.refused = None
        """Statements that this pattern is found in fail."""
        self.allows_sharing = True
        self.token_seconds = 3600
        self.tokens = []
        self.executions = {}

    def empty_state(self):
        return Metastore()

    def settings(self):
        host = self.url.removeprefix("http://")
        url = f"databricks://token:{self.secret}@{host}?http_path=/sql/1.0/warehouses/{WAREHOUSE}"
        engine = {"federation_engine": "databricks", "federation_engine_url": url}
        return settings_for("unity_catalog", target={"delta_share": True}, top_level=engine)

    def secrets(self):
        return [self.secret, CLIENT["client_secret"], *self.tokens]

    def error(self, status, message):
        code = _ERROR_CODES.get(status, "BAD_REQUEST" if status < 500 else "INTERNAL_ERROR")
        return Response(status, {"error_code": code, "message": message})

    def is_write(self, request):
        return request.path == STATEMENTS and not _QUERY.search(request.body)

    def is_authorized(self, request):
        token = request.headers.get("Authorization", "").removeprefix("Bearer ")
        return request.path.startswith("/oidc/") or token in (self.secret, *self.tokens)

    def refuse(self, request):
        return None  # a statement that is refused is still an HTTP 200

    @property
    def ddl(self):
        return [request.json()["statement"] for request in self.writes]

    @route("POST", "/oidc/v1/token")
    def _token(self, request):
        client = base64.b64encode(":".join(CLIENT.values()).encode()).decode()
        form = dict(parse_qsl(request.body.decode()))
        if form != {"grant_type": "client_credentials", "scope": "all-apis"}:
            return Response(400, {"error": "invalid_request"})
        if request.headers.get("Authorization") != f"Basic {client}":
            return Response(401, {"error": "invalid_client"})
        self.tokens.append(f"oauth-{uuid.uuid4().hex}")
        return {"access_token": self.tokens[-1], "expires_in": self.token_seconds}

    @route("GET", "/api/2.0/sql/warehouses/{warehouse}")
    def _warehouse(self, request, warehouse):
        if warehouse != WAREHOUSE:
            raise Refusal(404, f"there is no warehouse {warehouse}")
        return {"id": warehouse, "state": "RUNNING"}

    @route("POST", STATEMENTS)
    def _submit(self, request):
        body = request.json()
        self._warehouse(request, body["warehouse_id"])
        if (wait := int(body.get("wait_timeout", "10s").removesuffix("s"))) and not 5 <= wait <= 50:
            raise Refusal(400, "wait_timeout must be 0 or from 5 to 50 seconds")
        ours = request.headers.get("User-Agent") != OBSERVER
        statement = str(uuid.uuid4())
        self.executions[statement] = {
            "sql": body["statement"],
            "waits": (list(self.waits) or ["PENDING"] * (not wait)) if ours else [],
            "refused": ours and self._is_refused(request, body["statement"]),
        }
        return self._poll(request, statement)

    def _is_refused(self, request, sql):
        struck = self.is_write(request) and self.faults.refuses(sql)
        return struck or bool(self.refused and re.search(self.refused, sql))

    @route("GET", STATEMENTS + "/{statement}")
    def _poll(self, request, statement):
        execution = self.executions[statement]
        if execution["waits"]:
            return {"statement_id": statement, "status": {"state": execution["waits"].pop(0)}}
        if "status" not in execution:
            self._run(execution)
        answer = {"statement_id": statement, "status": execution["status"]}
        if execution.get("result"):
            columns = [{"name": name} for name in execution["result"][0]]
            answer["manifest"] = {"schema": {"columns": columns}, "truncated": False}
            answer["result"] = self._chunk(request, statement, "0")
        return answer

    def execute(self, sql):
        return execute(self.state, sql)

    def _run(self, execution):
        try:
            if execution["refused"]:
                raise SqlError("PERMISSION_DENIED", REFUSED)
            execution["result"] = self.execute(execution["sql"])
            execution["status"] = {"state": "SUCCEEDED"}
        except SqlError as error:
            failure = {"error_code": "BAD_REQUEST", "message": str(error)}
            execution["status"] = {"state": "FAILED", "error": failure}

    @route("GET", STATEMENTS + "/{statement}/result/chunks/{index}")
    def _chunk(self, request, statement, index):
        rows, start = self.executions[statement]["result"][1], int(index) * _PAGE
        chunk = {"data_array": rows[start : start + _PAGE]} if rows else {}
        return chunk | ({"next_chunk_index": int(index) + 1} if rows[start + _PAGE :] else {})

    @route("POST", STATEMENTS + "/{statement}/cancel")
    def _cancel(self, request, statement):
        self.executions[statement].setdefault("status", {"state": "CANCELED"})
        self.executions[statement]["waits"] = []
        return {}

    @route("GET", UNITY + "/catalogs/{name}")
    def _catalog(self, request, name):
        if name != CATALOG:
            raise Refusal(404, f"there is no catalog {name}")
        return {"name": name}

    @route("GET", UNITY + "/schemas")
    def _schemas(self, request):
        paths = [path for path in self.state.schemas if path[0] == request.query["catalog_name"]]
        return _page(request, "schemas", paths, lambda path: self._schema(request, ".".join(path)))

    @route("GET", UNITY + "/schemas/{name}")
    def _schema(self, request, name):
        return _noted(_found(self.state.schema, name), name)

    @route("GET", UNITY + "/tables")
    def _tables(self, request):
        home = f"{request.query['catalog_name']}.{request.query['schema_name']}"
        omitted = {"table_constraints", request.query.get("omit_columns") == "true" and "columns"}

        def listed(name):
            table = self._table(request, f"{home}.{name}")
            return {key: value for key, value in table.items() if key not in omitted}

        return _page(request, "tables", list(_found(self.state.schema, home).tables), listed)

    @route("GET", UNITY + "/tables/{name}")
    def _table(self, request, name):
        table = _found(self.state.table, name)
        return _noted(table, name) | {
            "table_id": table.id,
            "table_type": "MANAGED" if table.query is None else "VIEW",
            "data_source_format": table.format,
            "view_definition": table.query,
            "columns": [
                {"name": c.name, "comment": c.comment, "nullable": c.nullable, "type_text": c.type}
                for c in table.columns.values()
            ],
            "table_constraints": [_constraint(*each) for each in table.keys.items()],
        }

    @route("GET", UNITY + "/shares")
    def _shares(self, request):
        self._require_sharing()
        names = list(self.state.shares)
        return _page(request, "shares", names, lambda name: self._share(request, name))

    @route("GET", UNITY + "/shares/{name}")
    def _share(self, request, name):
        self._require_sharing()
        share = _found(self.state.share, name)
        answer = {"name": name, "comment": share.comment}
        if request.query.get("include_shared_data") == "true":
            answer["objects"] = [{"name": ".".join(path)} for path in share.objects]
        return answer

    def _require_sharing(self):
        if not self.allows_sharing:
            raise Refusal(403, "Delta Sharing is not enabled on this metastore")


def _found(find, name):
    try:
        return find(tuple(name.split(".")))
    except SqlError as error:
        raise Refusal(404 if re.search("NOT_(FOUND|EXIST)", str(error)) else 400, error) from None


def _noted(holder, name):
    about = {"comment": holder.comment, "properties": holder.properties}
    return {"name": name.rpartition(".")[2].lower(), "full_name": name.lower(), **about}


def _constraint(name, key):
    stated = {"name": name, "child_columns": key.columns}
    if key.parent is None:
        return {"primary_key_constraint": stated}
    parent = {"parent_table": ".".join(key.parent), "parent_columns": key.parent_columns}
    return {"foreign_key_constraint": stated | parent}


def _page(request, field, names, describe):
    start = int(request.query.get("page_token", 0))
    page = {field: [describe(name) for name in names[start : start + _PAGE]]} if names else {}
    return page | ({"next_page_token": str(start + _PAGE)} if names[start + _PAGE :] else {})
