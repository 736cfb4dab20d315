// Publish now, and the targets as they stand. It follows publishes that others start, too.

import { get, send } from "../base/api.js";
import { fill, h, outsideLink } from "../base/dom.js";
import { button, failure, notice, toast, waiting, whileBusy } from "../base/widgets.js";
import { capitalized, count, prose, sentence } from "../base/words.js";
import { outcomeCard } from "./outcome.js";

const POLL_MS = { busy: 700, idle: 4000 };
const ENDED = ["done", "failed"];

export async function publishing(providers, leaving) {
  const [trouble, progress, outcomes] = [h("div.stack"), h("div.stack"), h("div.stack")];
  const publishNow = button("Publish now", () => publish({}), { look: "primary" });
  let asked = false;
  let timer;
  let latest;

  async function publish(wanted) {
    asked = true;
    fill(trouble);
    draw(progress, "starting", () => waiting("Starting the publish…"));
    pollIn(POLL_MS.busy);
    try {
      toast(summary(await send("POST", "/admin/metadata-export/publish", wanted)));
    } catch (error) {
      fill(
        trouble,
        failure(error.code === "timeout" ? "No report yet" : "The publish failed", error),
      );
    }
    asked = false;
    await poll();
  }

  async function update() {
    const turn = (latest = Symbol());
    const [running, standing] = await Promise.all([get("/admin/progress"), get("/admin/targets")]);
    if (turn !== latest) return;
    const steps = running.targets.filter((step) => !ENDED.includes(step.doing));
    const active = standing.targets.length > 0 && !standing.refusal;
    const queued = active && (asked || running.queued);
    const consent = (wanted) => whileBusy(publishNow, () => publish(wanted));
    publishNow.disabled = !active;
    draw(progress, [steps, queued, running.daemon], () =>
      progressOf(steps, queued, running.daemon),
    );
    draw(outcomes, standing, () => [
      !active && inactive(standing),
      standing.targets.map((target) => outcomeCard(target, providers, consent)),
    ]);
    pollIn(queued || steps.length ? POLL_MS.busy : POLL_MS.idle);
  }

  function poll() {
    return update().catch((error) => {
      draw(progress, error.message, () => failure("What is shown may be out of date", error));
      pollIn(POLL_MS.idle);
    });
  }

  function pollIn(milliseconds) {
    clearTimeout(timer);
    const wake = () => leaving.aborted || (document.hidden ? pollIn(POLL_MS.busy) : poll());
    timer = setTimeout(wake, milliseconds);
  }

  await poll();
  return { button: publishNow, element: [trouble, progress, outcomes] };
}

/** Only when the state has changed, since drawing loses the focus and closes what was opened. */
function draw(element, state, content) {
  const drawn = JSON.stringify(state, (key, value) =>
    key === "retry_in_seconds" ? value !== null : value,
  );
  if (element.drawn !== drawn) fill(element, content()).drawn = drawn;
}

function summary({ ok, errors, total_published }) {
  const published = `Published ${count(total_published, "asset")}`;
  return ok ? `${published}.` : `${published}, with ${count(errors.length, "error")}.`;
}

function inactive({ targets, refusal }) {
  const text = targets.length ? sentence(refusal) : "Add a target below, and enable the export.";
  return notice("info", "Nothing is being published", h("p", prose(text)));
}

function progressOf(steps, queued, daemon) {
  if (!daemon) {
    const text = "Changes wait until it runs. `provisa-dagster serve` starts it.";
    return notice("warn", "Dagster's daemon is not running", h("p", prose(text)));
  }
  if (steps.length) return h("section.card", { "aria-label": "Progress" }, steps.map(stepLine));
  return queued && waiting("Waiting for the run to start…");
}

function stepLine({ catalog, doing, done, total, run_url }) {
  const tally = total ? ` ${done.toLocaleString()} of ${total.toLocaleString()}` : "…";
  const amounts = total ? { max: total, value: done } : {};
  return h(
    "div.step",
    h("strong", catalog),
    h("progress", { ...amounts, "aria-label": `Publishing to ${catalog}` }),
    h("span.muted", capitalized(doing), tally),
    run_url && outsideLink(run_url, "Dagster run"),
  );
}
