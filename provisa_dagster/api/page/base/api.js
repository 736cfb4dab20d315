// Calls the admin API, with the token that was signed in with.

const TOKEN = "provisa-dagster.token";

export class Refusal extends Error {
  constructor(status, { detail, code = "", params = {}, problems = [] }) {
    super(detail);
    Object.assign(this, { status, params, problems, code: code.split(".").pop() });
  }
}

export const storedToken = () => sessionStorage.getItem(TOKEN) ?? localStorage.getItem(TOKEN);

export function keepToken(token, { beyondThisTab }) {
  (beyondThisTab ? localStorage : sessionStorage).setItem(TOKEN, token);
}

export function forgetToken() {
  for (const storage of [sessionStorage, localStorage]) storage.removeItem(TOKEN);
}

/** A template tag that encodes each value as one segment. */
export function path(parts, ...values) {
  return String.raw(parts, ...values.map(encodeURIComponent));
}

export function withQuery(address, query = {}) {
  const given = Object.entries(query).filter(([, value]) => (value ?? "") !== "");
  return given.length ? `${address}?${new URLSearchParams(given)}` : address;
}

export const get = (address, query) => send("GET", withQuery(address, query));

export async function send(method, address, body) {
  return (await request(method, address, body)).json();
}

/** A plain link could not carry the token. */
export async function download(address, name) {
  const href = URL.createObjectURL(await (await request("GET", address)).blob());
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** The model's roles and domains. With a broken model there are none, and settings still open. */
export function modelOutline() {
  return get("/admin/model").catch(() => ({ roles: [], domains: [], sources: [] }));
}

async function request(method, address, body) {
  const headers = {};
  if (storedToken()) headers.Authorization = `Bearer ${storedToken()}`;
  if (body) headers["Content-Type"] = "application/json";
  const answer = await fetch(address, { method, headers, body: JSON.stringify(body) }).catch(() => {
    throw new Refusal(0, { detail: "the server does not answer; check that it is running" });
  });
  if (answer.ok) return answer;
  if (answer.status === 401) dispatchEvent(new Event("unauthorized"));
  const fromAProxy = { detail: `the server answered with HTTP ${answer.status}` };
  throw new Refusal(answer.status, await answer.json().catch(() => fromAProxy));
}
