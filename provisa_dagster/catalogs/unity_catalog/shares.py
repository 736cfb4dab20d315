"""A product's Delta Share, and each view's place in it."""

from contextlib import suppress

from databricks.sdk.service.sharing import ShareInfo

from provisa_dagster.catalogs.once import Once
from provisa_dagster.catalogs.protocol import Binding, Item, Outcome, Status
from provisa_dagster.catalogs.unity_catalog import sql
from provisa_dagster.catalogs.unity_catalog.home import Home, Mark, mark_in, named_by, share_of
from provisa_dagster.catalogs.unity_catalog.schemas import never_taken_over
from provisa_dagster.catalogs.unity_catalog.workspace import Workspace
from provisa_dagster.catalogs.warehouse.descriptions import marked, unmarked
from provisa_dagster.transport.failures import Refused, Unavailable


class Shares:
    def __init__(self, workspace: Workspace, home: Home) -> None:
        self._workspace = workspace
        self._home = home

    def write(self, item: Item, last: Binding) -> Outcome:
        share, comment = share_of(*named_by(item.key)), item.body["comment"]
        if (live := self._workspace.share(share)) is None:
            self._workspace.run(sql.create_share(share, comment))
        elif refusal := never_taken_over(self._home, item, share, mark_of(live)):
            return refusal
        elif live.comment != comment:
            self._workspace.run(share.comment(None, comment))
        return Outcome(item.key)

    def retire(self, binding: Binding, *, withheld: bool) -> Outcome:
        share = share_of(*named_by(binding.key))
        if (live := self._workspace.share(share)) is None:
            return Outcome(binding.key)
        if not self._home.owns(mark_of(live)):
            return Outcome(binding.key, Status.NOT_OURS)
        ours = f"{self._home.schema(*share.parts).dotted}."
        if theirs := sorted(each for each in objects_in(live) if not each.startswith(ours)):
            bare = marked("", mark_of(live))
            if live.comment != bare:
                self._workspace.run(share.comment(None, bare))
            kept = f"its share {share.dotted} stays, since someone added {', '.join(theirs)} to it"
            return Outcome(binding.key, message=kept)
        self._workspace.run(share.drop())
        return Outcome(binding.key)


class SharedViews:
    def __init__(self, workspace: Workspace, home: Home) -> None:
        self._workspace = workspace
        self._home = home
        self._objects = Once(lambda name: objects_in(workspace.share(share_of(name))))

    def write(self, item: Item, last: Binding) -> Outcome:
        schema, name = named_by(item.key)
        view = self._home.view(schema, name)
        if view.dotted not in self._objects(schema):
            self._workspace.run(sql.alter_share(share_of(schema), "ADD", view))
            self._objects(schema).add(view.dotted)
        return Outcome(item.key)

    def retire(self, binding: Binding, *, withheld: bool) -> Outcome:
        schema, name = named_by(binding.key)
        view = self._home.view(schema, name)
        if view.dotted in self._objects(schema):
            live = self._workspace.table(view)
            if live and not self._home.owns(mark_in(live.properties)):
                return Outcome(binding.key, Status.NOT_OURS)
            self._remove(view)
        return Outcome(binding.key)

    def try_to_remove(self, view: sql.Securable) -> None:
        """For a view of ours that is about to go. If this fails, dropping it will say so."""
        with suppress(Refused, Unavailable):
            if view.dotted not in self._objects(view.parts[1]):
                return
        with suppress(Refused, Unavailable):
            self._remove(view)

    def _remove(self, view: sql.Securable) -> None:
        schema = view.parts[1]
        self._workspace.run(sql.alter_share(share_of(schema), "REMOVE", view))
        self._objects(schema).discard(view.dotted)


def mark_of(share: ShareInfo) -> Mark:
    """A share has no properties, so its comment carries the mark."""
    return unmarked(share.comment)[1]


def objects_in(share: ShareInfo | None) -> set[str]:
    return {each.name for each in (share.objects if share else None) or ()}
