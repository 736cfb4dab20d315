// Where the boxes and rows of a lineage picture go. Values flow from left to right.

export const BOX = { width: 216, head: 46, row: 24, foot: 6 };
const GAP = { across: 84, down: 20 };

export const keyOf = ({ table, column }) => JSON.stringify([table, column]);

/** Boxes are `{name, columns, x, y, height}`. `middles` has each column's row, by its key. */
export function layOut({ table, upstream, downstream }) {
  const boxes = new Map([[table.name, { name: table.name, rank: 0, columns: new Set() }]]);
  rankBeyond(
    boxes,
    upstream.map((edge) => [edge.target, edge.source]),
    -1,
  );
  rankBeyond(
    boxes,
    downstream.map((edge) => [edge.source, edge.target]),
    1,
  );
  const centre = boxes.get(table.name);
  centre.columns = new Set(
    table.columns.map(({ name }) => name).filter((name) => centre.columns.has(name)),
  );

  const all = [...boxes.values()];
  for (const box of all) box.height = BOX.head + box.columns.size * BOX.row + BOX.foot;
  const ranks = [...new Set(all.map((box) => box.rank))].sort((a, b) => a - b);
  const stacks = ranks.map((rank) => all.filter((box) => box.rank === rank));
  const heightOf = (stack) => stack.reduce((sum, box) => sum + box.height + GAP.down, -GAP.down);
  const height = Math.max(...stacks.map(heightOf));
  const middles = new Map();
  stacks.forEach((stack, index) => {
    let y = (height - heightOf(stack)) / 2;
    for (const box of stack) {
      Object.assign(box, { x: index * (BOX.width + GAP.across), y });
      [...box.columns].forEach((column, row) => {
        middles.set(keyOf({ table: box.name, column }), {
          x: box.x,
          y: y + BOX.head + (row + 0.5) * BOX.row,
        });
      });
      y += box.height + GAP.down;
    }
  });
  return {
    boxes: all,
    middles,
    height,
    width: stacks.length * (BOX.width + GAP.across) - GAP.across,
  };
}

/** `hops` are `[near, far]` columns, nearest first. A table lies beyond every one that leads to it. */
function rankBeyond(boxes, hops, direction) {
  const placed = new Set(boxes.keys());
  for (const { table, column } of hops.flat()) {
    if (!boxes.has(table)) boxes.set(table, { name: table, rank: 0, columns: new Set() });
    boxes.get(table).columns.add(column);
  }
  const movable = hops.filter(([near, far]) => !placed.has(far.table) && near.table !== far.table);
  // The passes are counted because tables, unlike columns, can feed each other in a ring.
  for (let pass = 0, moved = true; moved && pass < boxes.size; pass++) {
    moved = false;
    for (const hop of movable) {
      const [near, far] = hop.map(({ table }) => boxes.get(table));
      if ((far.rank - near.rank) * direction > 0) continue;
      far.rank = near.rank + direction;
      moved = true;
    }
  }
}
