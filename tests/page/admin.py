"""The admin page as a person uses it: by what its controls are called."""

import re

from playwright.sync_api import expect

# Chromium itself logs an error for each answer that is not a success.
_REFUSAL = re.compile(r"Failed to load resource: the server responded with a status of (\d+)")


class Admin:
    """Add to `refusals` each status that the test provokes. Any other error is a `complaint`."""

    def __init__(self, page):
        self.page = page
        self.refusals = set()
        self.complaints = []
        page.on("console", self._on_console)
        page.on("pageerror", lambda error: self.complaints.append(error.stack))
        page.on("request", self._on_request)

    def _on_console(self, message):
        refusal = _REFUSAL.match(message.text)
        if message.type == "error" and not (refusal and int(refusal[1]) in self.refusals):
            self.complaints.append(f"{message.text} at {message.location['url']}")

    def _on_request(self, request):
        if not request.url.startswith("http://127.0.0.1:"):
            self.complaints.append(f"asked for {request.url}")

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def link(self, name):
        return self.page.get_by_role("link", name=name, exact=True)

    def field(self, label):
        return self.page.get_by_label(label, exact=True)

    def region(self, name):
        return self.page.get_by_role("region", name=name, exact=True)

    def rows(self, table):
        return self.page.get_by_role("table", name=table, exact=True).locator("tbody tr")

    @property
    def dialog(self):
        return self.page.get_by_role("dialog")

    def agree(self, name):
        self.dialog.get_by_role("button", name=name, exact=True).click()

    def sees(self, text):
        expect(self.page.get_by_text(text).first).to_be_visible()

    def sees_fault(self, label, text):
        expect(self.field(label)).to_have_attribute("aria-invalid", "true")
        expect(self.field(label)).to_have_accessible_description(re.compile(text, re.IGNORECASE))

    def sign_in(self, token):
        self.refusals.add(401)
        self.field("Token").fill(token)
        self.button("Sign in").click()
