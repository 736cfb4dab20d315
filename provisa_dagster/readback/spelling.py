"""What a catalog's names for tags, terms and people are called in the model."""

from provisa_dagster.model.types import Model


def last_part(name: str) -> str:
    return name.rpartition(".")[2].strip()


class Spelling:
    """A name matches in any case: whole, or else by its last part."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._tags = {name.casefold(): name for name in model.tags}
        self._new_tags: dict[str, str] = {}
        self._terms = {term.name for term in model.terms}
        self._members = {
            name.casefold(): member.id
            for member in model.members
            for name in filter(None, (member.email, member.id))
        }

    def tag(self, name: str, object_type: str) -> str:
        """One that the model lacks keeps its full name."""
        written, colon, parameter = name.partition(":")
        if whole := self._tags.get(written.casefold()):
            return f"{whole}{colon}{parameter}"
        if known := self._tags.get(last_part(written).casefold()):
            tag = self._model.tags[known]
            fits = not tag.applies_to or object_type in tag.applies_to
            if fits and tag.needs_parameter == bool(parameter):
                return f"{known}{colon}{parameter}"
        new = name.replace(":", ".")  # in a model, a colon starts a parameter
        return self._tags.get(new.casefold()) or self._new_tags.setdefault(new.casefold(), new)

    def term(self, name: str) -> str:
        whole = name.lower()
        return whole if whole in self._terms else last_part(whole) or whole

    def owner(self, name: str) -> str:
        return self._members.get(name.casefold(), name)
