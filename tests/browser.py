"""Fixtures that drive Chromium."""

import re
import socket
from unittest.mock import Mock

import pytest
from axe_playwright_python.base import AXE_SCRIPT
from django.conf import settings
from django.core.handlers.wsgi import WSGIHandler
from playwright.sync_api import expect, sync_playwright

from tests.chromium import QUIET, find_chromium
from tests.factories import signed_in
from tests.installation import PATIENCE
from tests.needs import missing
from tests.server_gate import Gate

LAPTOP, PHONE = {"width": 1366, "height": 768}, {"width": 390, "height": 844}
# Fewer processes and threads, and no new renderer for each page that is loaded.
THRIFTY = [
    "--disable-gpu",
    "--in-process-gpu",
    "--disable-site-isolation-trials",
    "--enable-features=NetworkServiceInProcess2,CDPScreenshotNewSurface",
    # This replaces Playwright's list, of which the first three matter here.
    "--disable-features=AvoidUnnecessaryBeforeUnloadCheckSync,HttpsUpgrades,PaintHolding,"
    "BackgroundResourceFetch,ProactivelySwapBrowsingInstance,RenderDocument,"
    "SpareRendererForSitePerProcess",
]
# The methods of a page, its context and its clock whose effect `Window.hand_on` cannot undo.
LASTING = re.compile(
    r"on|once|add_init_script|add_locator_handler|emulate_media|expose_.+|grant_permissions"
    r"|new_cdp_session|set_extra_http_headers|install|fast_forward|pause_at|run_for|set_.+_time(out)?"
)
expect.set_options(timeout=PATIENCE * 1000)


@pytest.fixture(scope="session")
def chromium():
    if not (path := find_chromium()):
        missing("Chromium is not installed. Install it, or set CHROMIUM to its path.")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=QUIET + THRIFTY)
        yield browser
        browser.close()


@pytest.fixture(scope="session")
def live_application(live_server):
    """The application as it is deployed, whose static files a browser may keep, behind a gate."""
    live_server.thread.httpd.set_app(gate := Gate(WSGIHandler()))
    # Each reply is written in pieces, and the last would wait 40 ms for the first to be confirmed.
    live_server.thread.httpd.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return gate


@pytest.fixture(autouse=True)
def live_server_admits_requests(request):
    """It refuses them from the end of a browser test until the next test begins."""
    if "live_server" in request.fixturenames:
        request.getfixturevalue("live_application").open()


class Window:
    """A page with cookies and storage of its own, which keeps a list of its script errors."""

    # Those that tests have finished with. A warm one loads a screen at a third of the cost.
    spare = []

    def __init__(self, chromium, **options):
        context = chromium.new_context(**{"viewport": LAPTOP} | options)
        context.set_default_timeout(PATIENCE * 1000)
        self.page, self._errors = context.new_page(), []
        self.page.on("pageerror", lambda error: self._errors.append(str(error)))
        self.page.on("console", self._note_breach)
        self._lasting_calls = []
        for owner in (self.page, context, context.clock):
            for name in filter(LASTING.fullmatch, dir(owner)):
                setattr(owner, name, call := Mock(wraps=getattr(owner, name)))
                self._lasting_calls.append(call)

    def _note_breach(self, message):
        if "Content Security Policy" in message.text:
            self._errors.append(message.text)

    def take_errors(self):
        """Those since the last call."""
        if not self.page.is_closed():
            # Any call to the browser delivers the events that are on their way.
            self.page.context.cookies()
        errors, self._errors = self._errors, []
        return errors

    def hand_on(self):
        """Make it as new for the next test, or close it if that cannot be done."""
        page, context = self.page, self.page.context
        if context.pages != [page] or any(call.called for call in self._lasting_calls):
            context.close()
            return
        page.unroute_all(behavior="ignoreErrors")
        context.unroute_all(behavior="ignoreErrors")
        context.set_offline(False)
        # First, so that what the page sends as it is left belongs to nobody.
        context.clear_cookies()
        page.goto("/")
        page.evaluate("() => { localStorage.clear(); sessionStorage.clear(); }")
        page.set_viewport_size(LAPTOP)
        page.mouse.move(0, 0)
        context.clear_cookies()
        self._errors.clear()
        self.spare.append(self)


@pytest.fixture
def new_page(chromium, request):
    """Opens pages, each with cookies of its own. A script error or a CSP breach fails the test.

    Without options, a page on the live server may be one that an earlier test has used.
    """
    own, borrowed = [], []
    live = "live_server" in request.fixturenames
    site = {"base_url": request.getfixturevalue("live_server").url} if live else {}
    gate = live and request.getfixturevalue("live_application")

    def open_page(**options):
        if options or not live:
            own.append(window := Window(chromium, **site | options))
        else:
            window = Window.spare.pop() if Window.spare else Window(chromium, **site)
            borrowed.append(window)
        return window.page

    yield open_page
    errors = [error for window in own + borrowed for error in window.take_errors()]
    for window in own:
        window.page.context.close()
    if gate:
        gate.shut()
    for window in reversed(borrowed):
        window.hand_on()
    assert errors == [], errors


@pytest.fixture
def page_for(live_server, new_page):
    """Opens a page signed in as a member, on a server that shares the test's database."""

    def open_page(member, **options):
        client, name = signed_in(member), settings.SESSION_COOKIE_NAME
        page = new_page(**options)
        cookie = {"name": name, "value": client.cookies[name].value, "url": live_server.url}
        page.context.add_cookies([cookie])
        return page

    return open_page


def serious_violations(page):
    """What axe-core finds that is serious or critical."""
    page.wait_for_load_state()
    if not page.evaluate("'axe' in window"):
        page.evaluate(AXE_SCRIPT)
    return page.evaluate(
        """async () => {
            // A rule's own impact is that of all it finds, so the milder rules need not run.
            const mild = axe._audit.rules.filter((one) => /minor|moderate/.test(one.impact));
            const rules = Object.fromEntries(mild.map((one) => [one.id, { enabled: false }]));
            const { violations } = await axe.run({ rules, resultTypes: ["violations"] });
            return violations
                .filter((one) => ["serious", "critical"].includes(one.impact))
                .map((one) => [one.id, one.nodes.map((node) => node.target)]);
        }"""
    )
