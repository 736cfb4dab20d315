"""Finds the secrets that a model spells out, by the name of their key or their place in a URL."""

import re
from collections.abc import Collection
from functools import lru_cache
from typing import get_args

from provisa_dagster.catalogs.registry import provider_type
from provisa_dagster.transport.credential import Credential

_SECRET_NAME = re.compile(
    r"(password|passwd|passphrase|secret|token|credentials?|authorization|cookie|signature"
    r"|(^|_)(pwd|pass|pat|sas|sig|jwt|bearer|keytab|api_keys|passwords)|^((access|api|auth|bearer)_)?tokens"
    r"|(api|private|access|account|secret|master|signing|encryption|licen[cs]e|client|shared"
    r"|session|subscription|storage|auth|app|ssh|ssl|tls)_?key"
    r"|access_key_id|password_hash|service_account|jaas_config|webhook(_url)?"
    r")(_(json|pem|base64|b64|value|info))?$"
)
# Under these, a plain `key` or `value` is the secret itself.
_VAULTS = re.compile(r"(^|_)(auth|auth_config|credentials?|encryption|secrets?|api_key)$")
_WORD_BREAK = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|[\W_]+")

_REFERENCE = re.compile(r"\$\{((?:env:)?[A-Za-z_]\w*|(?:secret|user|scope):[^}]*?)(?::-([^}]*))?\}")
_MARK = re.compile("\0(\\d+)\0")
_ONLY_REFERENCES = re.compile(r"\s*((Bearer|Basic|Token) )?(\0\d+\0[:\s]*)*", re.IGNORECASE)
_ADDRESS_BEFORE_REFERENCE = re.compile(r"^https?://[\w.:/-]*/(?=\0)")
# A password may hold any of / ? # @ unescaped, so it runs to the last @. A port is not one.
_PORT_THEN_PATH = r"[\d\0]{1,5}/(?:@|[^@]*[=/])"
_PASSWORD = re.compile(rf"(://[^:/?#\s]*):(?!{_PORT_THEN_PATH})((?:(?!://).)*)(?=@)")
_TOKEN_AS_USER = re.compile(r"(https?://)([^:/?#@\s]+)@")
_OPTION = re.compile(r"(?<![^?&;\s])([\w.-]+) ?= ?")
_URL_VALUE = re.compile(r"[^&;]*[&;]?")
_DSN_VALUE = re.compile(
    r"(\{(?:[^}]|\}\})*\}|'(?:[^'\\]|\\.)*'|\"[^\"]*\"|[^;]*?(?=;| +\w+=|$))[; ]*"
)
_ALSO_IN_URLS = ("key", "code")


@lru_cache(maxsize=4096)
def names_a_secret(name: str, parent: str = "") -> bool:
    words = _words(name)
    if words in ("key", "value"):
        return bool(_VAULTS.search(_words(parent)))
    return bool(_SECRET_NAME.search(words))


def declared_secrets(provider: object) -> Collection[str]:
    """The settings that a provider types as credentials, whatever it calls them."""
    try:
        fields = provider_type(str(provider)).catalog_settings.model_fields
    except (KeyError, ImportError):
        return ()
    return {
        name
        for name, field in fields.items()
        if Credential in (field.annotation, *get_args(field.annotation))
    }


def as_references(secret: str) -> str | None:
    """A secret setting less its references' defaults. None if it is spelt out, even in part."""
    references = _References(secret)
    if not _ONLY_REFERENCES.fullmatch(_ADDRESS_BEFORE_REFERENCE.sub("", references.marked)):
        return None
    return references.restored(references.without_defaults(references.marked))


def without_embedded(text: str) -> str:
    """A URL or a connection string, less the passwords and tokens that are spelt out in it."""
    if "=" not in text and "@" not in text:
        return text
    references = _References(text)
    references.defaults = [each and without_embedded(each) for each in references.defaults]
    kept = references.without_defaults

    def password(match: re.Match[str]) -> str:
        return f"{match[1]}:{kept(match[2])}" if _ONLY_REFERENCES.fullmatch(match[2]) else match[1]

    def token(match: re.Match[str]) -> str:
        return kept(match[0]) if _ONLY_REFERENCES.fullmatch(match[2]) else match[1]

    marked = _TOKEN_AS_USER.sub(token, references.marked)
    return references.restored(_without_options(_PASSWORD.sub(password, marked), references))


def _without_options(text: str, references: "_References") -> str:
    position = 0
    while option := _OPTION.search(text, position):
        position = option.end()
        in_url = text[: option.start()].endswith(("?", "&"))
        if not (names_a_secret(option[1]) or (in_url and option[1] in _ALSO_IN_URLS)):
            continue
        value = (_URL_VALUE if in_url else _DSN_VALUE).match(text, position)
        end = value.end() if value else len(text)
        if _ONLY_REFERENCES.fullmatch(text[position:end].strip("&; '\"{}")):
            references.without_defaults(text[position:end])
        else:
            before, after = text[: option.start()], text[end:]
            text, position = before + after if after else before.rstrip("?&; "), option.start()
    return text


def _words(name: str) -> str:
    return _WORD_BREAK.sub("_", name).lower()


class _References:
    """A text with a mark for each reference, so that no `:` or `@` in one is taken for a URL's."""

    def __init__(self, text: str) -> None:
        self._names: list[str] = []
        self.defaults: list[str | None] = []
        self.marked = _REFERENCE.sub(self._mark, text.replace("\0", ""))

    def _mark(self, reference: re.Match[str]) -> str:
        self._names.append(reference[1])
        self.defaults.append(reference[2])
        return f"\0{len(self._names) - 1}\0"

    def without_defaults(self, marked: str) -> str:
        for index in map(int, _MARK.findall(marked)):
            if self.defaults[index]:
                self.defaults[index] = None
        return marked

    def restored(self, marked: str) -> str:
        def reference(mark: re.Match[str]) -> str:
            name, default = self._names[int(mark[1])], self.defaults[int(mark[1])]
            return f"${{{name}}}" if default is None else f"${{{name}:-{default}}}"

        return _MARK.sub(reference, marked)
