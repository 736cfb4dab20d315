// One target with its last report: what it holds, what it refused and why, and what needs consent.

import { confirmed } from "../base/dialog.js";
import { h, outsideLink } from "../base/dom.js";
import { longTable } from "../base/paging.js";
import { linkTo } from "../base/route.js";
import { actions, badge, button, facts, folded, notice } from "../base/widgets.js";
import { count, labelOf, moment, prose, total } from "../base/words.js";
import { providerBadges } from "../catalogs/list.js";

// A report asks for a consent by naming the command line's flag for it.
const CONSENTS = [
  {
    flag: "--allow-mass-retire",
    key: "allow_mass_retire",
    title: "Retiring so many tables needs your consent",
    text: "They have left the model, and stay in the catalog until you agree that the model is right.",
    agree: "Retire them",
  },
  {
    flag: "--allow-widening",
    key: "allow_widening",
    title: "Sharing more needs your consent",
    text: "A mask or a row rule is gone. What it protected stays unshared until you agree.",
    agree: "Share them",
  },
];

export function outcomeCard(target, providers, publish) {
  const { catalog, last_report: report } = target;
  const links = actions(
    target.role && h("a", { href: linkTo("preview", { target: catalog }) }, "Preview"),
    report?.run_url && outsideLink(report.run_url, "Dagster run"),
  );
  const title = h("h2", catalog, providerBadges(providers, target.provider), standing(target));
  return h(
    "section.card",
    { "aria-label": `Outcome for ${catalog}` },
    h("header.heading", title, links),
    facts([
      ["Role", target.role ?? "None"],
      ["Last publish", report && moment(report.ended_at)],
      ["Published", report && count(total(report.published), "asset")],
      [
        "That run",
        report && `${report.changed} changed, ${report.retired} retired, ${report.seconds} s`,
      ],
    ]),
    report && [CONSENTS.map((each) => consentAsked(each, report, publish)), reasons(report)],
    target.retry_in_seconds !== null &&
      h("p.muted", "What failed will be tried again automatically."),
    report && byKind(report.published),
  );
}

export function assetTable(label, entries) {
  const rows = entries.map(({ asset, message }) => [h("code.name", asset), prose(message)]);
  return longTable(label, ["Asset", "Reason"], rows);
}

export function warningsFold(warnings) {
  return (
    warnings.length > 0 &&
    folded(count(warnings.length, "warning"), assetTable("Warnings", warnings))
  );
}

function standing({ current, last_report: report }) {
  if (!report) return badge("Not published yet");
  if (report.stopped) return badge("Failed", "bad");
  if (!report.ok) return badge("Partly published", "warn");
  return current ? badge("Up to date", "good") : badge("Changes waiting", "info");
}

function byKind(published) {
  const kinds = Object.entries(published).map(([kind, number]) => [labelOf(kind), number]);
  return total(published) > 0 && folded("Published, by kind", facts(kinds, "figures"));
}

function reasons({ errors: all, warnings, stopped }) {
  const errors = all.filter(({ message }) => !CONSENTS.some(({ flag }) => message.includes(flag)));
  const title = stopped
    ? "The publish stopped early"
    : `${count(errors.length, "asset")} not published`;
  return [
    errors.length > 0 && notice(stopped ? "bad" : "warn", title, assetTable("Errors", errors)),
    warningsFold(warnings),
  ];
}

function consentAsked({ flag, key, title, text, agree }, report, publish) {
  const held = [...report.errors, ...report.warnings].filter((each) => each.message.includes(flag));
  if (!held.length) return null;
  async function ask() {
    const content = [
      assetTable("Held back", held),
      h("p", "This holds for the present model only."),
    ];
    if (!(await confirmed(title, content, agree, "danger"))) return;
    await publish({ catalogs: [report.catalog], revision: report.revision, [key]: true });
  }
  const plan = h(
    "a",
    { href: linkTo("preview", { target: report.catalog, tab: "plan" }) },
    "See the plan",
  );
  return notice("info", title, h("p", text), actions(button(`${agree}…`, ask), plan));
}
