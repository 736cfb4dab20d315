// A picture of a table's column lineage, and the same edges as a list.

import { h, svg } from "../base/dom.js";
import { longTable } from "../base/paging.js";
import { folded } from "../base/widgets.js";
import { count } from "../base/words.js";
import { choiceField } from "../forms/fields.js";
import { BOX, keyOf, layOut } from "./layout.js";

const MARGIN = 4;
const INSET = 12;
const MOST_LETTERS = 26;

export function lineage(detail, linkOf) {
  const edges = [...detail.upstream, ...detail.downstream];
  if (!edges.length)
    return h("p.muted", "No published column feeds this table, or is made from it.");
  const { name } = detail.table;
  const { boxes, middles, ...size } = layOut(detail);
  const [width, height] = [size.width + 2 * MARGIN, size.height + 2 * MARGIN];
  const picture = svg(
    "svg.lineage",
    { width, height, viewBox: `${-MARGIN} ${-MARGIN} ${width} ${height}`, role: "group" },
    edges.map((edge) => curve(edge, middles)),
    boxes.map((box) => tableBox(box, middles, box.name === name ? null : linkOf(box.name))),
  );
  picture.setAttribute("aria-label", `Column lineage of ${name}`);

  const columns = [...boxes[0].columns].map((column) => [keyOf({ table: name, column }), column]);
  const chooser = choiceField({ label: "Trace" }, [["", "Every column"], ...columns]);
  const trace = (key) => highlight(picture, edges, key ?? chooser.read());
  chooser.element.classList.add("inline");
  chooser.control.addEventListener("change", () => trace());
  picture.addEventListener("pointerover", ({ target }) =>
    trace(target.closest(".column")?.dataset.key),
  );
  picture.addEventListener("pointerleave", () => trace());

  const rows = edges.map(({ source, target, transforms }) => [
    ...[source, target].map(({ table, column }) => h("code.name", `${table}.${column}`)),
    transforms.join(", "),
  ]);
  return [
    h(
      "header.heading",
      h("p.muted", "Values flow from left to right. A dashed line passes through a function."),
      chooser.element,
    ),
    h("div.canvas", picture),
    folded(
      `${count(edges.length, "edge")} as a list`,
      longTable("Edges", ["From", "To", "Through"], rows),
    ),
  ];
}

function curve({ source, target, transforms }, middles) {
  const [from, to] = [source, target].map((end) => middles.get(keyOf(end)));
  const start = from.x + BOX.width;
  const bend = (start + to.x) / 2;
  const d = `M${start} ${from.y} C${bend} ${from.y} ${bend} ${to.y} ${to.x} ${to.y}`;
  const title = svg("title", transforms.join(", ") || "Unchanged");
  return svg(transforms.length ? "path.edge.computed" : "path.edge", { d }, title);
}

function tableBox({ name, columns, x, y, height }, middles, href) {
  const cut = name.lastIndexOf(".");
  const title = [
    svg("title", name),
    svg("text.place", { x: x + INSET, y: y + 17 }, shortened(name.slice(0, cut))),
    svg("text.title", { x: x + INSET, y: y + 34 }, shortened(name.slice(cut + 1))),
  ];
  const rows = [...columns].map((column) => {
    const key = keyOf({ table: name, column });
    const middle = middles.get(key).y;
    return svg(
      "g.column",
      { "data-key": key },
      svg("title", column),
      svg("rect", { x: x + 1, y: middle - BOX.row / 2, width: BOX.width - 2, height: BOX.row }),
      svg("text", { x: x + INSET, y: middle + 4 }, shortened(column)),
    );
  });
  return svg(
    href ? "g.box" : "g.box.centre",
    svg("rect.frame", { x, y, width: BOX.width, height, rx: 8 }),
    svg("path.rule", { d: `M${x} ${y + BOX.head - 3} h${BOX.width}` }),
    href ? svg("a", { href, "aria-label": name }, title) : svg("g", title),
    rows,
  );
}

function shortened(text) {
  return text.length > MOST_LETTERS ? `${text.slice(0, MOST_LETTERS - 1)}…` : text;
}

/** Lights all that leads to the column, and all that follows from it. */
function highlight(picture, edges, key) {
  const [litEdges, litColumns] = [new Set(), new Set([key])];
  for (const [near, far] of key
    ? [
        ["source", "target"],
        ["target", "source"],
      ]
    : []) {
    const reached = new Set([key]);
    const nearKeys = edges.map((edge) => keyOf(edge[near]));
    for (const column of reached) {
      litColumns.add(column);
      nearKeys.forEach((nearKey, index) => {
        if (nearKey !== column) return;
        litEdges.add(index);
        reached.add(keyOf(edges[index][far]));
      });
    }
  }
  picture.classList.toggle("tracing", Boolean(key));
  picture
    .querySelectorAll(".edge")
    .forEach((each, index) => each.classList.toggle("lit", litEdges.has(index)));
  for (const each of picture.querySelectorAll(".column"))
    each.classList.toggle("lit", litColumns.has(each.dataset.key));
}
