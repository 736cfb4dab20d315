"""AWS's side of the wire: Signature Version 4, and botocore's own model of the service."""

import hashlib
import hmac
import re
from functools import cache
from urllib.parse import quote, unquote

from tests.servers.fake import Refusal

_AUTHORIZATION = re.compile(
    r"AWS4-HMAC-SHA256 Credential=(\w+)/(\S+), SignedHeaders=(\S+), Signature=(\w+)"
)


class AwsRefusal(Refusal):
    """For an error whose type does not follow from its status."""

    def __init__(self, status, code, message):
        super().__init__(status, message)
        self.code = code


def signer_of(request, secrets, region):
    """The id of the key that signed the request."""
    match = _AUTHORIZATION.fullmatch(request.headers.get("Authorization", ""))
    if not match:
        raise AwsRefusal(403, "IncompleteSignatureException", "the request is not signed")
    key_id, scope, signed, signature = match.groups()
    if key_id not in secrets:
        raise AwsRefusal(403, "UnrecognizedClientException", "the security token is invalid")
    moment = request.headers["X-Amz-Date"]
    headers = "".join(f"{name}:{request.headers[name]}\n" for name in signed.split(";"))
    query = "&".join(sorted(request.query_string.split("&")))
    body = hashlib.sha256(request.body).hexdigest()
    canonical = "\n".join([request.method, quote(request.path), query, headers, signed, body])
    digest = hashlib.sha256(canonical.encode()).hexdigest()
    due = f"AWS4{secrets[key_id]}".encode()
    to_sign = f"AWS4-HMAC-SHA256\n{moment}\n{scope}\n{digest}"
    for part in (moment[:8], region, "datazone", "aws4_request", to_sign):
        due = hmac.digest(due, part.encode(), "sha256")
    if due.hex() != signature:
        raise AwsRefusal(403, "InvalidSignatureException", "the signature does not match")
    return key_id


@cache
def _routes():
    from botocore.loaders import Loader
    from botocore.model import ServiceModel

    loader = Loader([Loader.BUILTIN_DATA_PATH], include_default_search_paths=False)
    model = ServiceModel(loader.load_service_model("datazone", "service-2"))
    return [
        (re.compile(re.sub(r"\{(\w+)\}", r"(?P<\1>[^/]+)", each.http["requestUri"])), each)
        for each in map(model.operation_model, model.operation_names)
    ]


def operation_of(request):
    """The operation that the model has at this address, and the request's checked input."""
    for pattern, operation in _routes():
        if operation.http["method"] == request.method and (at := pattern.fullmatch(request.path)):
            params = {name: unquote(value) for name, value in at.groupdict().items()}
            params |= request.query | (request.json() if request.body else {})
            if faults := faults_in(params, operation.input_shape):
                raise Refusal(400, "; ".join(faults))
            return operation, params
    raise AwsRefusal(404, "UnknownOperationException", "no such operation")


def faults_in(value, shape):
    from botocore.validate import ParamValidator

    report = ParamValidator().validate(value, shape)
    return [report.generate_report()] if report.has_errors() else list(_beyond(value, shape))


def _beyond(value, shape):
    """What botocore's validator leaves to the server: maximums, patterns and enums."""
    rules = shape.metadata
    if "max" in rules and (value if isinstance(value, int) else len(value)) > rules["max"]:
        yield f"{shape.name} must be at most {rules['max']}"
    if "pattern" in rules and not re.fullmatch(rules["pattern"], value):
        yield f"{shape.name} must match {rules['pattern']}"
    if "enum" in rules and value not in rules["enum"]:
        yield f"{shape.name} must be one of {rules['enum']}"
    if shape.type_name == "structure":
        inner = [(each, shape.members[name]) for name, each in value.items()]
    elif shape.type_name == "map":
        inner = [(key, shape.key) for key in value] + [(v, shape.value) for v in value.values()]
    else:
        inner = [(each, shape.member) for each in value] if shape.type_name == "list" else []
    for each, its_shape in inner:
        yield from _beyond(each, its_shape)


def shaped(value, shape):
    """Only what the model has in that shape."""
    return {name: each for name, each in value.items() if name in shape.members}
