// Long lists, a page at a time.

import { h } from "./dom.js";
import { actions, button, table, tableRow } from "./widgets.js";

export const PAGE = 50;

/** `load(offset)` gives `{total, rows}`. With no rows at all, `nothing` is shown. */
export async function pagedTable(label, headings, load, nothing) {
  const first = await load(0);
  return first.total ? growing(label, headings, first, load) : nothing;
}

/** For rows that are all at hand. */
export function longTable(label, headings, rows) {
  const page = (offset) => ({ total: rows.length, rows: rows.slice(offset, offset + PAGE) });
  return rows.length > 0 && growing(label, headings, page(0), page);
}

function growing(label, headings, first, load) {
  const grid = table(label, headings, first.rows);
  const body = grid.querySelector("tbody");
  const tally = h("span.muted", { role: "status" });
  const more = button("Show more", async () => {
    const { total, rows } = await load(body.rows.length);
    body.append(...rows.map(tableRow));
    update(total);
  });
  const footer = actions(more, tally);
  function update(total) {
    footer.hidden = body.rows.length >= total;
    tally.textContent = `${body.rows.length.toLocaleString()} of ${total.toLocaleString()}`;
  }
  update(first.total);
  return h("div.stack", grid, footer);
}

/** Calls `react` once the typing in `element` has paused. */
export function afterTyping(element, react) {
  let timer;
  element.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(react, 350);
  });
}
