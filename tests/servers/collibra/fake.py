"""A Collibra tenant: sign-in, and import jobs that end later and can fail in part."""

import base64
import json
import re
import uuid
from urllib.parse import parse_qsl

from tests.servers.collibra import lists, vendor_model
from tests.servers.collibra.commands import Import
from tests.servers.collibra.core import API, CoreApi
from tests.servers.collibra.state import PUBLISHER, STEWARD, State
from tests.servers.fake import OBSERVER, Refusal, Response, route
from tests.servers.faults import REFUSED
from tests.servers.harness import settings_for

TOKEN_PATH = "/rest/oauth/v2/token"


class FakeCollibra(CoreApi):
    """Whoever looks on as an observer acts as a steward; all others are the publisher."""

    first_index = 1
    """What an error calls a file's first command, which Collibra does not document."""
    names_commands = True
    """Whether an error has the command's identifier."""
    most_errors = 100
    token_uses = None
    """How many requests a token is good for."""
    job_fate = None
    """`fail` or `hang`, in place of running the commands."""
    knows_current_user = True

    def __init__(self, **options):
        super().__init__(**options)
        self.jobs = {}
        self.tokens = {}

    def empty_state(self):
        return State()

    def settings(self):
        sign_in = {"auth_mode": "oauth", "client_id": "provisa", "client_secret": self.secret}
        return settings_for("collibra", endpoint=self.url, **sign_in)

    def secrets(self):
        return [self.secret, *self.tokens]

    def error(self, status, message):
        return Response(status, {"statusCode": status, "userMessage": message})

    def is_write(self, request):
        return super().is_write(request) and request.path != TOKEN_PATH

    def refuse(self, request):
        return None if request.path.endswith("/json-job") else super().refuse(request)

    def user_of(self, request):
        return STEWARD if request.headers.get("User-Agent") == OBSERVER else PUBLISHER

    def is_authorized(self, request):
        if request.path == TOKEN_PATH:
            return True
        if request.path.startswith(API):
            vendor_model.check_request(request, request.path.removeprefix(API))
        scheme, _, value = request.headers.get("Authorization", "").partition(" ")
        if scheme == "Basic":
            return base64.b64decode(value).decode() == f"provisa:{self.secret}"
        if value not in self.tokens:
            return False
        self.tokens[value] += 1
        lasts = self.token_uses is None or self.user_of(request) == STEWARD
        return lasts or self.tokens[value] <= self.token_uses

    @route("POST", TOKEN_PATH)
    def token(self, request):
        due = {
            "grant_type": "client_credentials",
            "client_id": "provisa",
            "client_secret": self.secret,
        }
        if dict(parse_qsl(request.body.decode())) != due:
            return Response(400, {"error": "invalid_client"})
        token = f"token-{uuid.uuid4().hex}"
        self.tokens[token] = 0
        return {"access_token": token, "token_type": "Bearer", "expires_in": 300}

    @route("GET", API + "/users/current")
    def current_user(self, request):
        return {"id": self.user_of(request)} if self.knows_current_user else Response(200, b"null")

    @route("POST", API + "/import/json-job")
    def start_import(self, request):
        form = _form(request)
        commands = json.loads(form.pop("file"))
        for command in commands:
            vendor_model.check_command(command)
        assert form.keys() <= {"fileName", "continueOnError", "relationsAction", "deleteFile"}
        job = {"id": str(uuid.uuid4()), "userId": self.user_of(request), "state": "WAITING"}
        job.update(result="NOT_SET", _form=form, _commands=commands, _errors=[], _polls=0)
        self.jobs[job["id"]] = job
        if self.faults.after_write:  # nobody will ask after it, and it runs all the same
            self._run(job)
        return lists.public(job)

    @route("GET", API + "/jobs/{job_id}")
    def job(self, request, job_id):
        job = self.jobs[job_id]
        job["_polls"] += 1
        if job["_polls"] == 1:
            raise Refusal(404, "the job is not visible yet")
        if job["state"] in ("WAITING", "RUNNING"):
            self._run(job)
        return lists.public(job)

    @route("POST", API + "/jobs/{job_id}/canceled")
    def cancel(self, request, job_id):
        self.jobs[job_id]["state"] = "CANCELING"
        return Response(204)

    @route("GET", API + "/import/results/{job_id}/errors")
    def errors(self, request, job_id):
        return lists.page(self.jobs[job_id]["_errors"], "errors", request.query)

    def _run(self, job):
        if self.job_fate == "hang":
            job["state"] = "RUNNING"
            return
        if self.job_fate == "fail":
            job.update(state="ERROR", result="FAILURE", message="could not acquire a lock")
            return
        assert job["_form"].get("continueOnError") == "true", "one error would undo them all"
        replacing = job["_form"].get("relationsAction") != "ADD_OR_IGNORE"
        importing = Import(self.state, job["userId"], replace_relations=replacing)
        job.update(state="COMPLETED", result="SUCCESS")
        for index, command in enumerate(job.pop("_commands"), self.first_index):
            try:
                if self.faults.refuse_writes and self.faults.refuses(json.dumps(command)):
                    raise Refusal(400, REFUSED)
                importing.apply(command)
            except Refusal as refusal:
                self._record(job, index, command, str(refusal))
                if len(job["_errors"]) >= self.most_errors:
                    job["result"] = "ABORTED"
                    return

    def _record(self, job, index, command, message):
        named = {"identifier": json.dumps(command["identifier"])} if self.names_commands else {}
        error = {"errorType": "VALIDATION", "resourceType": command["resourceType"]}
        job["_errors"].append(
            {**error, "errorMessage": message, "command": {"indices": [index], **named}}
        )
        job["result"] = "COMPLETED_WITH_ERROR"


def _form(request):
    kind, _, boundary = request.headers.get("Content-Type", "").partition("; boundary=")
    if kind != "multipart/form-data":
        raise Refusal(415, "the import takes multipart/form-data")
    form = {}
    for part in request.body.decode().split(f"--{boundary}")[1:-1]:
        headers, _, value = part.partition("\r\n\r\n")
        name = re.search(r' name="(\w+)"', headers)[1]
        if name == "file" and "filename=" not in headers:
            raise Refusal(400, "`file` must be a file part")
        form[name] = value.removesuffix("\r\n")
    return form
