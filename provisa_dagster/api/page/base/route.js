// Where the page is: `#view?key=value`, so that each view can be bookmarked and gone back to.

import { withQuery } from "./api.js";

const PRODUCTS = "/data-products";
const atProducts = location.pathname === PRODUCTS;

export function currentRoute() {
  const [view, query] = atProducts
    ? ["product", location.search]
    : location.hash.slice(1).split("?");
  return { view, query: Object.fromEntries(new URLSearchParams(query)) };
}

export const linkTo = (view, query) => withQuery(`${atProducts ? "/admin" : ""}#${view}`, query);
export const linkToProduct = (product, catalog) => withQuery(PRODUCTS, { product, catalog });

/** Shows the view afresh. Whatever was not saved is dropped without a question. */
export function go(view, query) {
  const link = linkTo(view, query);
  if (link !== location.hash) history.pushState(null, "", link);
  refresh();
}

export const refresh = () => dispatchEvent(new Event("refresh"));
