"""A plan for people: on a terminal, or as Markdown for a pull request."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

from provisa_dagster.cli.output import plural, printable
from provisa_dagster.problems import Notice
from provisa_dagster.publish.differences import Difference
from provisa_dagster.publish.plan import Action
from provisa_dagster.publish.preview import Preview, Step, TargetPreview
from provisa_dagster.snapshot.withheld import describe_withheld

_SIGNS = {"add": "+", "change": "~", "remove": "-", "retire": "-"}
_COLOURS = {"+": "32", "~": "33", "-": "31", "!": "1;35"}
_LONGEST_VALUE = 110
_MOST_LINES = 40


def plan_text(preview: Preview, *, everything: bool, colour: bool) -> str:
    lines = list(_warnings(preview.warnings))
    for each in preview.targets:
        lines += ["", _heading(each), *_body(each, everything), "", _totals(each)]
    safe = (printable(line) for line in lines)
    return "\n".join(map(_coloured, safe) if colour else safe).lstrip("\n") + "\n"


def plan_markdown(preview: Preview, *, everything: bool) -> str:
    """All that users wrote stays inside code fences, where it can be neither markup nor a ping."""
    widened = sum(len(target.widenings or target.waiting) for target in preview.targets)
    verdict = f"**This widens what catalogs show, in {plural(widened, 'place')}.**"
    blocks = ["## Catalog plan", verdict if widened else "Nothing widens."]
    if preview.warnings:
        blocks.append(_fenced(list(_warnings(preview.warnings))))
    for target in preview.targets:
        lines = [_heading(target), *_body(target, everything), "", _totals(target)]
        blocks.append(_fenced(lines))
    return "\n\n".join(blocks) + "\n"


def plan_sql(preview: Preview) -> str:
    scripts = (
        "\n".join((f"-- {json.dumps(each.target.id)}", *(f"{sql};" for sql in each.sql)))
        for each in preview.targets
        if each.sql
    )
    return "\n\n".join(scripts) or "-- No statement follows."


def _fenced(lines: list[str]) -> str:
    # The diff highlighter looks for a line's sign in its first column.
    text = "\n".join(re.sub(r"^( +)([-+~!]) ", r"\2\1 ", printable(line)) for line in lines)
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence}diff\n{text}\n{fence}"


def _coloured(line: str) -> str:
    colour = _COLOURS.get(line.lstrip()[:1])
    return f"\x1b[{colour}m{line}\x1b[0m" if colour else line


def _heading(preview: TargetPreview) -> str:
    target = preview.target
    role = f", as {target.role}" if target.role else ""
    where = "" if target.unset else f" at {target.provider.address}"
    return f"Catalog {target.id} ({target.catalog.provider}{where}){role}"


def _body(preview: TargetPreview, everything: bool) -> Iterator[str]:
    if preview.widenings:
        # A rule that went matters more than the hundred tables that came with it.
        ordered = sorted(preview.widenings, key=lambda widening: widening.kind == "table")
        yield from ("", f"Widens, in {plural(len(ordered), 'place')}:")
        rules = [f"  ! {each.asset}: {each.message}" for each in ordered if each.kind != "table"]
        tables = [f"  ! {each.asset}: {each.message}" for each in ordered if each.kind == "table"]
        yield from (*rules, *_capped([[line] for line in tables], everything))
    if preview.waiting:
        yield from ("", "Waits for --allow-widening:")
        yield from (f"  ! {each.asset}: {each.message}." for each in preview.waiting)
    if preview.mass:
        yield from ("", "The mass-retire guard would trip:", f"  ! {preview.mass}.")
    for action in (Action.RETIRE, Action.CHANGE, Action.ADD):
        if steps := [step for step in preview.steps if step.action is action]:
            yield from ("", f"To {action.value}:")
            yield from _capped([_step(step, everything) for step in steps], everything)
    if preview.sql:
        yield from ("", "SQL:", *(f"  {statement};" for statement in preview.sql))
    if preview.warnings:
        yield from ("", *_warnings(preview.warnings))


def _step(step: Step, everything: bool) -> list[str]:
    why = " (withheld)" if step.withheld else " (gone)" * (step.action is Action.RETIRE)
    fields = [[_difference(each)] for each in step.differences]
    head = f"  {_SIGNS[step.action.value]} {step.kind} {step.asset}{why}"
    return [head, *_capped(fields, everything, indent="      ")]


def _difference(difference: Difference) -> str:
    start = f"      {_SIGNS[difference.change]} {difference.path}"
    if difference.change == "change":
        before, after = _from_first_difference(_json(difference.before), _json(difference.after))
        return f"{start}: {_short(before)} -> {_short(after)}"
    value = difference.after if difference.change == "add" else difference.before
    return f"{start}: {_short(_json(value))}"


def _from_first_difference(before: str, after: str) -> tuple[str, str]:
    same = next((i for i, (a, b) in enumerate(zip(before, after, strict=False)) if a != b), 0)
    if same < _LONGEST_VALUE - 20:
        return before, after
    return f"…{before[same - 20 :]}", f"…{after[same - 20 :]}"


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


def _short(text: str) -> str:
    return text if len(text) <= _LONGEST_VALUE else f"{text[:_LONGEST_VALUE]}…"


def _capped(entries: Sequence[list[str]], everything: bool, indent: str = "  ") -> Iterator[str]:
    shown = entries if everything else entries[:_MOST_LINES]
    for entry in shown:
        yield from entry
    if hidden := len(entries) - len(shown):
        yield f"{indent}… and {hidden:,} more (--all lists them)"


def _warnings(notices: Sequence[Notice]) -> Iterator[str]:
    return (f"Warning: {notice.asset}: {notice.message}" for notice in dict.fromkeys(notices))


def _totals(preview: TargetPreview) -> str:
    counts = preview.counts()
    kept = f"{counts[Action.KEEP]:,} unchanged"
    if counts.keys() <= {Action.KEEP}:
        totals = f"No changes; {kept}."
    else:
        actions = (Action.ADD, Action.CHANGE, Action.RETIRE)
        totals = f"Plan: {', '.join(f'{counts[a]:,} to {a.value}' for a in actions)}, {kept}."
    withheld = describe_withheld(preview.withheld_tables)
    return f"{totals} {withheld}." if withheld else totals
