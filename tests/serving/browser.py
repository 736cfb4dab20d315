"""The Chromium on the PATH, through Playwright, unable to reach anything but loopback."""

import os
import re
import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

_PATIENCE_MS = 120_000
# A pattern, since with a function every request would wait for our next call to Playwright.
_ELSEWHERE = re.compile(r"^(?!https?://127\.0\.0\.1[:/])")
# Routing sees only a page's requests. These rules also hold for the browser's own.
_NO_OTHER_HOST = ("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--no-proxy-server")


@contextmanager
def browser_page(**context_options):
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if chromium is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs `chromium` on the PATH")
    expect.set_options(timeout=_PATIENCE_MS)
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=chromium, args=_NO_OTHER_HOST) as browser,
    ):
        options = {"viewport": {"width": 1360, "height": 800}, "service_workers": "block"}
        context = browser.new_context(**options | context_options)
        context.set_default_timeout(_PATIENCE_MS)
        context.route(_ELSEWHERE, lambda route: route.abort())
        yield context.new_page()
