// Finds out who is asking, then shows the view that the address names.

import { auditView } from "./audit.js";
import { forgetToken, get } from "./base/api.js";
import { confirmed } from "./base/dialog.js";
import { fill, h, outsideLink } from "./base/dom.js";
import { currentRoute, linkTo } from "./base/route.js";
import { badge, button, empty, show, tabs } from "./base/widgets.js";
import { prose } from "./base/words.js";
import { catalogView } from "./catalogs/edit.js";
import { catalogsView } from "./catalogs/list.js";
import { exportView } from "./export/view.js";
import { harvestView } from "./harvest/view.js";
import { healthView } from "./health/view.js";
import { previewView } from "./preview/view.js";
import { productView } from "./product.js";
import { readbackView } from "./readback/view.js";
import { signInView } from "./sign-in.js";

const SECTIONS = {
  export: "Metadata Export",
  catalogs: "Catalogs",
  preview: "Preview",
  readback: "Read-back",
  harvest: "Harvest",
  health: "Health",
  audit: "Audit log",
};
const VIEWS = {
  export: exportView,
  catalogs: catalogsView,
  catalog: catalogView,
  preview: previewView,
  readback: readbackView,
  harvest: harvestView,
  health: healthView,
  audit: auditView,
  product: productView,
};

const [main, sections, account] = ["view", "sections", "account"].map((id) =>
  document.getElementById(id),
);
const hasUnsaved = () => Boolean(main.querySelector("[data-unsaved]"));
let identity = null;
let visit = new AbortController();

async function start() {
  identity = null;
  visit.abort();
  try {
    identity = await get("/admin/whoami");
  } catch (refusal) {
    for (const part of [sections, account]) fill(part);
    await show(main, async () => signInView(refusal, start));
    return settle();
  }
  fill(account, accountOf(identity));
  await render();
}

async function render() {
  if (!identity) return;
  // The old view stays until the new one has loaded, but its edits are saved or given up by now.
  for (const form of main.querySelectorAll("[data-unsaved]")) form.removeAttribute("data-unsaved");
  visit.abort();
  const { signal } = (visit = new AbortController());
  const { view: asked, query } = currentRoute();
  const administers = identity.rights.includes("org_settings");
  const harvests = identity.rights.some((right) => right.startsWith("metadata_engine."));
  const first = harvests && !administers ? "harvest" : "export";
  const name = Object.hasOwn(VIEWS, asked) ? asked : first;
  const links = Object.entries(SECTIONS).map(([key, text]) => [key, text, linkTo(key)]);
  fill(sections, administers && tabs(links, name === "catalog" ? "catalogs" : name));
  const opens = administers || name === "product" || (harvests && name === "harvest");
  const view = opens ? VIEWS[name] : readerView;
  const { place } = document.activeElement.dataset;
  await show(main, () => view(identity, query, signal), render);
  if (!signal.aborted) settle(place);
}

/** Moves the focus to the new view, unless that has the control which led to it, marked `place`. */
function settle(place) {
  const title = main.querySelector("h1");
  document.title = [title?.firstChild.textContent, "provisa-dagster"].filter(Boolean).join(" · ");
  const kept = place && main.querySelector(`[data-place="${place}"]`);
  if (!kept) scrollTo(0, 0);
  (kept || main.querySelector("[data-first]") || title || main).focus();
}

async function readerView() {
  const text = "They need `org_settings`. A data product opens by its link in your catalog.";
  return empty("This token does not open the settings", h("p", prose(text)));
}

function accountOf({ org, open, read_only, dagster_url, token }) {
  const signOut = () => {
    forgetToken();
    return start();
  };
  return [
    dagster_url && outsideLink(dagster_url, "Dagster"),
    h("a", { href: "/docs" }, "API"),
    read_only && badge("Read-only", "info"),
    h(
      "strong",
      {
        title: open ? "No token has been made, so anyone on this machine may use this page" : token,
      },
      org,
    ),
    !open && button("Sign out", signOut, { look: "quiet" }),
  ];
}

async function navigate({ oldURL }) {
  const question = [
    "Leave without saving?",
    h("p", "Your changes here would be lost."),
    "Leave",
    "danger",
  ];
  if (hasUnsaved() && !(await confirmed(...question))) history.pushState(null, "", oldURL);
  else await render();
}

addEventListener("hashchange", navigate);
addEventListener("refresh", render);
addEventListener("unauthorized", () => identity && start());
addEventListener("beforeunload", (event) => hasUnsaved() && event.preventDefault());
document.getElementById("skip").addEventListener("click", () => main.focus());
start();
