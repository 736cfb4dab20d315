// What is shown in place of any view until the server knows who is asking.

import { forgetToken, keepToken, storedToken } from "./base/api.js";
import { h } from "./base/dom.js";
import { actions, button, failure, heading } from "./base/widgets.js";
import { clearFaults, switchField, textField } from "./forms/fields.js";

const TOKEN = {
  label: "Token",
  help: "An operator makes one with `provisa-dagster tokens create --org ORG --right org_settings`.",
};

/** `refusal` is the server's answer so far, and `retry` asks it again. */
export function signInView(refusal, retry) {
  if (refusal.status !== 401 && refusal.code !== "org_required") {
    const another = () => {
      forgetToken();
      return retry();
    };
    const buttons = actions(
      button("Try again", retry),
      storedToken() && button("Use another token", another),
    );
    return failure("The page cannot be opened", refusal, buttons);
  }
  const token = textField(TOKEN, undefined, { type: "password", "data-first": true });
  const remember = switchField({ label: "Stay signed in on this device" });
  if (storedToken()) token.blame([], refusal.message);
  forgetToken();

  function onsubmit(event) {
    event.preventDefault();
    clearFaults(form);
    // A header cannot carry other characters, and no token has any.
    if (!/^[!-~]+$/.test(token.read() ?? ""))
      return token.blame([], "paste the token, and nothing else");
    keepToken(token.read(), { beyondThisTab: remember.read() });
    retry();
  }

  const form = h(
    "form.card.sign-in",
    { onsubmit },
    heading("Sign in"),
    token.element,
    remember.element,
    h("button.button.primary", "Sign in"),
    refusal.params.orgs && orgLinks(refusal.params.orgs),
  );
  return form;
}

/** Until a token is made, the host alone names the org. */
function orgLinks(orgs) {
  const link = (org) => {
    const url = new URL(location.href);
    url.hostname = `${org}.localhost`;
    return h("a", { href: url.href }, org);
  };
  return [
    h("p.muted", "This server has no token yet, so you may simply choose an org:"),
    actions(orgs.map(link)),
  ];
}
