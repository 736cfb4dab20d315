"""`${...}` references. A message names the variable, never its value or the text around it."""

import os
import re
from collections.abc import Collection, Mapping
from pathlib import Path

SECRETS_DIR = "PROVISA_DAGSTER_SECRETS_DIR"

_REFERENCE = re.compile(r"\$\{([^}]*)\}")
_VARIABLE = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
_SECRET_NAME = re.compile(r"\w[\w.@ -]*(/\w[\w.@ -]*)*")
_FORMS = "${env:NAME}, ${env:NAME:-default}, ${secret:NAME}, ${scope:ORG} or ${scope:ENV}"


class UnsetReference(ValueError):
    """What a reference names has no value here."""


class BadReference(ValueError):
    """A reference is malformed, or not allowed where it stands."""


class References:
    """Resolves the references of one org. The environment is read at each call."""

    def __init__(self, org: str, environ: Mapping[str, str] = os.environ) -> None:
        self.org = org
        self._environ = environ

    @property
    def environment(self) -> str:
        return self._environ.get("PROVISA_ENV") or "prod"

    def resolve(self, text: str, *, secrets: bool = True) -> str:
        """`text` with each reference replaced. Pass `secrets=False` for what will be shown."""
        if "${" not in text:
            return text
        return _REFERENCE.sub(lambda match: self._value(match[1], secrets), text)

    def _value(self, reference: str, secrets: bool) -> str:
        kind, colon, name = reference.partition(":")
        if not colon and not _VARIABLE.fullmatch(reference):
            return f"${{{reference}}}"  # another tool's syntax, such as Soda's ${var.day}
        if not colon or name.startswith("-"):
            return self._variable(reference)
        if kind == "env":
            return self._variable(name)
        if kind == "scope" and name in ("ORG", "ENV"):
            return self.org if name == "ORG" else self.environment
        if kind == "user":
            raise BadReference(
                "${user:...} reads a person's own vault, and a publish runs as no person. "
                "Use ${secret:NAME} or ${env:NAME}."
            )
        if kind != "secret":
            raise BadReference(f"This is not a known kind of reference. Write {_FORMS}.")
        if not secrets:
            raise BadReference(
                "This value is published, so ${secret:...} would give the secret away. "
                "Write the value itself, or use ${env:NAME}."
            )
        return self._secret(name)

    def _variable(self, reference: str) -> str:
        name, has_default, default = reference.partition(":-")
        if not _VARIABLE.fullmatch(name):
            raise BadReference(f"A reference here names no variable. Write {_FORMS}.")
        if name in self._environ:
            return self._environ[name]
        if has_default:
            return default
        raise UnsetReference(
            f"The environment variable {name} is not set. "
            f"Set it, or give a default: ${{env:{name}:-default}}."
        )

    def _secret(self, name: str) -> str:
        if not _SECRET_NAME.fullmatch(name):
            raise BadReference(f"A secret's name must be that of a file inside ${SECRETS_DIR}.")
        if not self._environ.get(SECRETS_DIR):
            raise UnsetReference(
                f"The secret {name} cannot be read. Set {SECRETS_DIR} to the folder that holds it."
            )
        folder = Path(os.path.realpath(self._environ[SECRETS_DIR]))
        path = Path(os.path.realpath(folder / name))
        if not path.is_relative_to(folder):
            raise BadReference(f"The secret {name} links to a file outside ${SECRETS_DIR}.")
        try:
            return path.read_text(encoding="utf-8-sig").removesuffix("\n")
        except (OSError, UnicodeError):
            raise UnsetReference(
                f"The secret {name} cannot be read. "
                f"Put it in a UTF-8 file of that name in ${SECRETS_DIR}."
            ) from None


class ConfinedReferences(References):
    """For text that the operator did not write. It reaches only what was set aside for its org."""

    def __init__(self, org: str, allow_env: Collection[str]) -> None:
        super().__init__(org)
        self._allow_env = allow_env

    def _value(self, reference: str, secrets: bool) -> str:
        variable = _VARIABLE.match(reference.removeprefix("env:"))
        is_variable = variable and not re.match(r"(scope|secret|user):(?!-)", reference)
        if variable and is_variable and variable[0] not in self._allow_env:
            if secrets:
                raise BadReference(
                    "This refers to a variable that is not in the org's `allow_env`. "
                    "Enter the credential itself, or ask the operator to allow the variable."
                )
            return f"${{{reference}}}"
        return super()._value(reference, secrets)

    def _variable(self, reference: str) -> str:
        if reference.partition(":-")[0] not in self._allow_env:
            raise BadReference(f"A reference here names no allowed variable. Write {_FORMS}.")
        return super()._variable(reference)

    def _secret(self, name: str) -> str:
        return super()._secret(f"orgs/{self.org}/{name}")


class ConfinedModelReferences(ConfinedReferences):
    """A variable out of reach gives its default, as when it is not set. Provisa writes many."""

    def _value(self, reference: str, secrets: bool) -> str:
        name, has_default, default = reference.removeprefix("env:").partition(":-")
        if has_default and _VARIABLE.fullmatch(name) and name not in self._allow_env:
            return default
        return super()._value(reference, secrets)
