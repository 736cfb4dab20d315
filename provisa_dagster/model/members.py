"""`members`: who holds which role, so that a catalog can name owners."""

import re
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, date, datetime, time

from provisa_dagster.model.document import Document
from provisa_dagster.model.sections.entry import Entry, Reading
from provisa_dagster.model.sections.roles import Roles
from provisa_dagster.model.types import Member, Model

_EXPIRY_KEYS = ("expires_on", "expires_at", "expires", "expiry")
_EMAIL = re.compile(r"[^@\s]+@[^@\s]+")


def with_members(model: Model, document: Document) -> Model:
    """The model with a settings file's `members` in place of its own, if that file has any."""
    if document.data.get("members") is None:
        return model
    reading = Reading(document.only("members"), model.org)
    members = read_members(reading.top(), Roles(model.roles, model.role_attributes))
    reading.finish()
    return replace(model, members=members, warnings=(*model.warnings, *reading.warnings))


def read_members(top: Entry, roles: Roles) -> tuple[Member, ...]:
    return tuple(
        Member(member_id, _email(entry), _roles(entry, roles), _expiry(entry))
        for member_id, entry in top.identified("members", "member")
    )


def _email(entry: Entry) -> str | None:
    email = entry.text("email")
    if email and not _EMAIL.fullmatch(email):
        entry.fail("email", "Must be one e-mail address, such as sales-steward@example.com.")
    return email


def _roles(entry: Entry, roles: Roles) -> tuple[str, ...]:
    held = entry.indexed_names("roles")
    return tuple(role for key, role in held if roles.find(role) or roles.check(entry, key, role))


def _expiry(entry: Entry) -> datetime | None:
    """A date lasts to the end of that day. Without a time zone, it is UTC."""
    key = entry.spelling(*_EXPIRY_KEYS)
    text = entry.text(key)
    if text is None:
        return None
    with suppress(ValueError):
        return datetime.combine(date.fromisoformat(text), time.max, UTC)
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        entry.fail(key, "Must be a date or a timestamp: 2030-01-31, or 2030-01-31T18:00:00Z.")
        return None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
