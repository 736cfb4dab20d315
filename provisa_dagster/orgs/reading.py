"""Turns written settings into typed ones, collecting every problem with its file and line."""

from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from provisa_dagster.catalogs.settings import Settings
from provisa_dagster.model.document import Document
from provisa_dagster.model.references import BadReference, References, UnsetReference
from provisa_dagster.orgs.confinement import Confinement
from provisa_dagster.orgs.fields import credential_keys, keys_within, path_keys
from provisa_dagster.problems import BadInput, KeyPath, Problem, nearest
from provisa_dagster.transport.credential import Credential

SettingsT = TypeVar("SettingsT", bound=Settings)
# Passes for a URL and for most names, so that the rest of the entry can still be checked.
_STAND_IN = "https://unset.invalid"


class Reader:
    def __init__(
        self, document: Document, references: References, confinement: Confinement | None = None
    ) -> None:
        self.document = document
        self.confinement = confinement or Confinement(references.org)
        self._references = references
        self.problems: list[Problem] = []

    def fault(self, key: KeyPath, message: str) -> None:
        self.problems.append(self.document.problem(key, message))

    def entries(self, key: KeyPath, written: object) -> Iterator[tuple[KeyPath, dict[str, Any]]]:
        if not isinstance(written, list | None):
            self.fault(key, "must be a list, each entry starting with `- `")
            return
        for index, entry in enumerate(written or ()):
            if isinstance(entry, dict):
                yield (*key, index), entry
            else:
                self.fault((*key, index), "must be a mapping of `key: value` settings")

    def refuse_unknown(
        self, key: KeyPath, written: Mapping[str, Any], known: Collection[str]
    ) -> None:
        for name in written:
            if name not in known:
                hint = nearest(name, known) or f" The settings here are: {', '.join(known)}."
                self.fault((*key, name), f"unknown setting.{hint}")

    def text(self, key: KeyPath, written: object) -> str | None:
        """One value that decides how the rest of its entry is read."""
        if not isinstance(written, str) or not written.strip():
            self.fault(key, "is required, as text")
            return None
        try:
            return self._references_at(key).resolve(written, secrets=False).strip()
        except (UnsetReference, BadReference) as error:
            self.fault(key, str(error))
            return None

    def read(
        self,
        kind: type[SettingsT],
        key: KeyPath,
        written: Mapping[str, Any],
        *,
        unset: list[Problem] | None = None,
        deferrable: Collection[str] = (),
    ) -> SettingsT | None:
        """An unset variable in a `deferrable` key goes to `unset`, for commands that need it."""
        self.refuse_unknown(key, written, kind.model_fields)
        values: dict[str, Any] = {}
        unresolved: dict[str, Problem] = {}
        for name, value in written.items():
            if name not in kind.model_fields or value is None or value == "":
                continue
            try:
                values[name] = self._value(kind, (*key, name), value)
            except ValueError as error:
                unresolved[name] = self.document.problem((*key, name), str(error))
                if isinstance(error, UnsetReference) and name in deferrable:
                    values[name] = _STAND_IN
        try:
            settings = kind.model_validate(values, context={"folder": lambda: self._folder(key)})
        except ValidationError as invalid:
            self.problems += unresolved.values()
            for detail in invalid.errors(include_url=False, include_input=False):
                if not (detail["loc"] and detail["loc"][0] in unresolved):
                    self.fault((*key, *detail["loc"]), _plainly(kind, detail))
            return None
        if unset is None or unresolved.keys() - values.keys():
            self.problems += unresolved.values()
            return None if unresolved else settings
        unset += unresolved.values()
        return settings

    def credential(self, key: KeyPath, written: str | Callable[[], str]) -> Credential:
        """A function gives one that is not to be read before connecting, such as a saved one."""

        def resolve(text: str) -> str:
            try:
                return self._references_at(key).resolve(written() if callable(written) else text)
            except (UnsetReference, BadReference, BadInput) as error:
                raise BadInput([self.document.problem(key, str(error))]) from None

        return Credential("" if callable(written) else written, resolve)

    def _references_at(self, key: KeyPath) -> References:
        return self._references if self.document.trusted(key) else self.confinement.references

    def _value(self, kind: type[Settings], key: KeyPath, written: object) -> object:
        trusted, references = self.document.trusted(key), self._references_at(key)
        if key[-1] in credential_keys(kind) and (isinstance(written, str) or callable(written)):
            if not trusted and isinstance(written, str):
                with suppress(UnsetReference):
                    references.resolve(written)  # so that a forbidden reference is refused now
            return self.credential(key, written)
        value = _resolved(references, written)
        return value if trusted or key[-1] not in path_keys(kind) else self.confinement.path(value)

    def _folder(self, key: KeyPath) -> Path:
        return Path(self.document.locate(key).file).parent


def _resolved(references: References, written: object) -> object:
    if isinstance(written, str):
        return references.resolve(written, secrets=False)
    if isinstance(written, list):
        return [_resolved(references, each) for each in written]
    if isinstance(written, dict):
        return {name: _resolved(references, each) for name, each in written.items()}
    return written


def _plainly(kind: type[Settings], error: ErrorDetails) -> str:
    match error["type"]:
        case "missing":
            return "is required; add it"
        case "extra_forbidden":
            name = str(error["loc"][-1])
            return f"unknown setting.{nearest(name, keys_within(kind, str(error['loc'][0])))}"
        case "tuple_type" | "list_type":
            return "must be a list, such as [a, b]"
        case "too_short":
            return "must not be empty"
        case "value_error":
            return str(error["ctx"]["error"])
        case _:
            return error["msg"].replace("Input should", "must").replace("String should", "must")
