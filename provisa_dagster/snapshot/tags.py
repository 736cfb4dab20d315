"""Tags reach a snapshot only on the published thing that they are assigned to."""

from collections.abc import Iterable

from provisa_dagster.model.types import Model
from provisa_dagster.names import uris
from provisa_dagster.snapshot.types import Tag, TagDefinition


class Tags:
    def __init__(self, model: Model) -> None:
        self._model = model
        self._used: set[str] = set()
        self._assigned: dict[tuple[str, str, str | None], list[Tag]] = {}
        for each in model.assignments:
            tag = Tag(each.tag, each.parameter, each.reason, each.expires_on)
            self._assigned.setdefault((each.object_type, each.target, each.column), []).append(tag)

    def take(
        self, kind: str, target: str, column: str | None = None, derived: Iterable[str] = ()
    ) -> tuple[Tag, ...]:
        """The tags of a thing that is being published. Their definitions go with it."""
        assigned = self._assigned.get((kind, target, column), ())
        if not assigned and not derived:
            return ()
        tags = {tag.label: tag for tag in (*map(Tag, derived), *assigned)}
        self._used.update(tag.id for tag in tags.values())
        return tuple(tags.values())

    def definitions(self) -> tuple[TagDefinition, ...]:
        """Those of the tags taken so far."""
        tags = (self._model.tags[tag_id] for tag_id in sorted(self._used))
        return tuple(
            TagDefinition(tag.id, uris.tag(self._model.org, tag.id), tag.description, tag.sensitive)
            for tag in tags
        )
