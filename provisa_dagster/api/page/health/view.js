// Health: how each catalog's publish, push and pull last went, and the webhook that tells of it.

import { get, send } from "../base/api.js";
import { h } from "../base/dom.js";
import { linkTo, refresh } from "../base/route.js";
import { actions, badge, button, card, empty, heading, loaded } from "../base/widgets.js";
import { notice, table, toast } from "../base/widgets.js";
import { count, moment, prose, sentence } from "../base/words.js";
import { reportedChecks } from "./checks.js";

const SUMMARY = "How each catalog's work last went. Prometheus reads the same at `/metrics`.";
const ACTIVITIES = { publish: "Publish", push: "Quality push", pull: "Classification pull" };
const HEADINGS = ["Catalog", "Work", "State", "Last success", "Unmatched"];

export async function healthView() {
  const { broken, daemon, activities, webhook } = await get("/admin/health");
  const settings = h("a", { href: linkTo("export") }, "Metadata Export");
  return [
    heading("Health", prose(SUMMARY), button("Refresh", refresh)),
    broken &&
      notice("bad", "The model or the settings do not load", h("p", settings, " says why.")),
    !daemon &&
      notice("warn", "Dagster's daemon is not running", h("p", "Nothing starts by itself.")),
    activities.length > 0
      ? card("Catalogs", table("Health", HEADINGS, activities.map(row)))
      : empty("There are no targets", h("p", "Add one under ", settings, ".")),
    !broken && card("Quality checks", loaded(reportedChecks)),
    !broken && card("Webhook", webhook ? webhookState(webhook) : noWebhook()),
  ];
}

function row(each) {
  return [
    h("strong", each.catalog),
    ACTIVITIES[each.activity],
    [state(each), each.waiting > 0 && h("p.muted", `${count(each.waiting, "result")} waiting`)],
    each.last_success ? moment(each.last_success) : h("span.muted", "Never"),
    each.unmatched > 0 ? badge(each.unmatched.toLocaleString(), "warn") : each.unmatched,
  ];
}

function state({ last_attempt, failing_since, error }) {
  if (!last_attempt) return badge("Not tried yet");
  if (!failing_since) return badge("Working", "good");
  const cause = h("p.muted", prose(sentence(error)));
  return [badge("Failing", "bad"), " since ", moment(failing_since), cause];
}

function webhookState(webhook) {
  async function test() {
    const { error } = await send("POST", "/admin/health/webhook");
    toast(error ? "The webhook did not take the test." : "The webhook took the test.");
    refresh();
  }
  return [h("div", state(webhook)), actions(button("Send a test", test))];
}

function noWebhook() {
  const settings = h("a", { href: linkTo("export") }, "Set its URL");
  return h("p.muted", settings, " to be told when something starts failing, and when it recovers.");
}
