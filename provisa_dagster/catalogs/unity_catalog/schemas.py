"""A product's schema."""

from provisa_dagster.catalogs.protocol import Binding, Item, Outcome, Status
from provisa_dagster.catalogs.unity_catalog import sql
from provisa_dagster.catalogs.unity_catalog.annotating import Annotator, with_stewards_words
from provisa_dagster.catalogs.unity_catalog.home import Home, Mark, mark_in, named_by
from provisa_dagster.catalogs.unity_catalog.notes import Comments, Tags, comments_in, tags_in
from provisa_dagster.catalogs.unity_catalog.workspace import Workspace
from provisa_dagster.transport.failures import Refused


class Schemas:
    def __init__(self, workspace: Workspace, home: Home, annotator: Annotator) -> None:
        self._workspace = workspace
        self._home = home
        self._annotator = annotator

    def write(self, item: Item, last: Binding) -> Outcome:
        schema, due = self._home.schema(*named_by(item.key)), comments_in(item.body)
        tags: Tags = {}
        if (live := self._workspace.schema(schema)) is None:
            mark = self._home.written_mark(product=item.body["product"])
            self._workspace.run(sql.create_schema(schema, due[None], mark))
        elif refusal := never_taken_over(self._home, item, schema, mark_in(live.properties)):
            return refusal
        else:
            comments: Comments = {None: live.comment or ""}
            tags = self._annotator.tags_on(schema, item.body)
            self._annotator.comment(schema, comments, with_stewards_words(due, comments, last.body))
        warnings = self._annotator.tag(schema, tags, tags_in(item.body))
        return Outcome(item.key, message="; ".join(warnings))

    def retire(self, binding: Binding, *, withheld: bool) -> Outcome:
        schema = self._home.schema(*named_by(binding.key))
        if (live := self._workspace.schema(schema)) is None:
            return Outcome(binding.key)
        if not self._home.owns(mark_in(live.properties)):
            return Outcome(binding.key, Status.NOT_OURS)
        try:
            self._workspace.run(schema.drop())
        except Refused as error:
            if "SCHEMA_NOT_EMPTY" not in str(error):
                raise
            self._annotator.comment(schema, {None: live.comment or ""}, {None: ""})
            self._annotator.tag(schema, self._annotator.tags_on(schema, None), {})
            kept = f"its schema {schema.dotted} stays, without our text, until all in it is dropped"
            return Outcome(binding.key, message=kept)
        return Outcome(binding.key)


def never_taken_over(home: Home, item: Item, existing: sql.Securable, mark: Mark) -> Outcome | None:
    """The refusal, unless it is this product's: whoever has a grant on it would get our rows."""
    if home.owns(mark, product=item.body["product"]):
        return None
    what = f"the {existing.kind.lower()} {existing.dotted}"
    if home.owns(mark):
        why = f"{what} was made for the product {mark.get('product')}; drop it, or rename this one"
        return Outcome(item.key, Status.REFUSED, why)
    why = f"{what} exists and we did not create it. It is never taken over, even with `adopt`"
    return Outcome(item.key, Status.NOT_OURS, f"{why}; drop it, or choose another `namespace`")
