// Harvest: which of its views the address names.

import { connectionView } from "./connection.js";
import { connectionsView } from "./connections.js";
import { draftsView } from "./drafts.js";
import { editView } from "./edit.js";

export async function harvestView(identity, query) {
  if (query.add || query.edit) return editView(identity, query);
  if (query.connection) return connectionView(identity, query);
  if (query.tab === "drafts") return draftsView();
  return connectionsView(identity);
}
