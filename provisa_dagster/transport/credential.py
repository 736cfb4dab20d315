"""Secrets: resolved only when connecting, and struck from every message afterwards."""

import re
from collections.abc import Callable
from typing import Any
from urllib.parse import quote

from pydantic import GetCoreSchemaHandler, SecretStr
from pydantic_core import core_schema

from provisa_dagster.problems import BadInput

# Anything shorter would strike ordinary words from messages.
_SHORTEST_SCRUBBED = 4
# Striking `admin` from "administrator" would only spell the password out.
_SHORTEST_WITHIN_WORDS = 8
_revealed: set[str] = set()


def keep_secret(secret: str) -> str:
    """Strike `secret` from all later messages. For tokens that a sign-in hands back."""
    if len(secret) >= _SHORTEST_SCRUBBED:
        _revealed.update((secret, quote(secret, safe=""), repr(secret)[1:-1]))
    return secret


def scrub(text: str) -> str:
    for secret in sorted(_revealed.copy(), key=len, reverse=True):
        if len(secret) < _SHORTEST_WITHIN_WORDS and secret.isalpha():
            text = re.sub(rf"(?<![^\W\d_]){secret}(?![^\W\d_])", "***", text)
        else:
            text = text.replace(secret, "***")
    return text


class Credential:
    """A secret setting as it was written, which may be a reference such as `${TOKEN}`."""

    def __init__(self, written: str, resolve: Callable[[str], str] = str) -> None:
        self.written = SecretStr(written)
        self._resolve = resolve

    def reveal(self) -> str:
        """The secret itself. Raises `BadInput` when it refers to something that is not set."""
        return keep_secret(self._resolve(self.written.get_secret_value()))

    def with_unset_as(self, stand_in: str) -> str:
        """For a URL, which is only partly secret: its text, even if some of it is not set."""

        def resolved(reference: re.Match[str]) -> str:
            try:
                return self._resolve(reference[0])
            except BadInput:
                return stand_in

        return re.sub(r"\$\{[^}]*\}", resolved, self.written.get_secret_value())

    def __repr__(self) -> str:
        return "Credential('***')"

    @classmethod
    def _accept(cls, value: object) -> "Credential":
        if isinstance(value, cls):
            return value
        if isinstance(value, str):
            return cls(value)
        raise ValueError("must be text")

    @classmethod
    def __get_pydantic_core_schema__(
        cls, source: Any, handler: GetCoreSchemaHandler
    ) -> core_schema.CoreSchema:
        return core_schema.no_info_plain_validator_function(
            cls._accept,
            json_schema_input_schema=core_schema.str_schema(),
            serialization=core_schema.plain_serializer_function_ser_schema(lambda _: "***"),
        )
