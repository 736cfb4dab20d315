// A question that must be answered before going on.

import { h, uniqueId } from "./dom.js";
import { actions } from "./widgets.js";

/** Resolves to whether they agreed. Escape and Cancel both decline. */
export function confirmed(title, content, agree, look = "primary") {
  const id = uniqueId();
  const buttons = actions(
    h("button.button.plain", { autofocus: true }, "Cancel"),
    h(`button.button.${look}`, { value: "agreed" }, agree),
  );
  const dialog = h(
    "dialog",
    { "aria-labelledby": id },
    h("form", { method: "dialog" }, h("h2", { id }, title), h("div.stack", content), buttons),
  );
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(dialog.returnValue === "agreed");
    });
  });
}
