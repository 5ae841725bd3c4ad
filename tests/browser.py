"""Fixtures that drive Chromium."""

import os
import shutil
import socket
import threading

import pytest
from axe_playwright_python.sync_playwright import Axe
from django.conf import settings
from playwright.sync_api import expect, sync_playwright

from tests.factories import signed_in
from tests.installation import PATIENCE
from tests.needs import missing

LAPTOP, PHONE = {"width": 1366, "height": 768}, {"width": 390, "height": 844}
QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
]
expect.set_options(timeout=PATIENCE * 1000)


def find_chromium(*preferred):
    names = [os.environ.get("CHROMIUM", ""), *preferred, "chromium", "chromium-browser"]
    return next(filter(None, map(shutil.which, [*names, "google-chrome"])), None)


@pytest.fixture(scope="session")
def chromium():
    # The build without a window of its own opens a page at a quarter of the cost.
    if not (path := find_chromium("chromium-headless-shell")):
        missing("Chromium is not installed. Install it, or set CHROMIUM to its path.")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=[*QUIET, "--disable-gpu"])
        yield browser
        browser.close()


@pytest.fixture(scope="session")
def live_application(live_server):
    return live_server.thread.httpd.get_app()


@pytest.fixture(autouse=True)
def live_server_admits_requests(request):
    """It refuses them from the closing of a test's pages until the next test begins."""
    if "live_server" in request.fixturenames:
        server = request.getfixturevalue("live_server")
        server.thread.httpd.set_app(request.getfixturevalue("live_application"))


def _refuse(environ, start_response):
    start_response("503 Service Unavailable", [])
    return [b""]


def _finish_requests(server, earlier_threads):
    """A closed page's last requests would otherwise meet the emptying of the database."""
    # What a page sends as it closes can arrive at any time.
    server.thread.httpd.set_app(_refuse)
    # Connections are taken up in order, each by a thread: once this one is over, all have theirs.
    with socket.create_connection((server.thread.host, server.thread.port)) as last:
        last.shutdown(socket.SHUT_WR)
        last.recv(1)
    for thread in set(threading.enumerate()) - earlier_threads:
        if "process_request" in thread.name:
            thread.join(PATIENCE)


@pytest.fixture
def new_page(chromium, request):
    """Opens pages, each with cookies of its own. A script error or a CSP breach fails the test."""
    contexts, errors = [], []
    server = "live_server" in request.fixturenames and request.getfixturevalue("live_server")
    # Such as the thread of a connection that another test's client keeps alive.
    earlier_threads = set(threading.enumerate())

    def open_page(**options):
        contexts.append(chromium.new_context(**{"viewport": LAPTOP} | options))
        contexts[-1].set_default_timeout(PATIENCE * 1000)
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: errors.append(str(error)))
        page.on("console", lambda m: "Content Security Policy" in m.text and errors.append(m.text))
        return page

    yield open_page
    for context in contexts:
        context.close()
    if server:
        _finish_requests(server, earlier_threads)
    assert errors == []


@pytest.fixture
def page_for(live_server, new_page):
    """Opens a page signed in as a member, on a server that shares the test's database."""

    def open_page(member, **options):
        client, name = signed_in(member), settings.SESSION_COOKIE_NAME
        page = new_page(base_url=live_server.url, **options)
        cookie = {"name": name, "value": client.cookies[name].value, "url": live_server.url}
        page.context.add_cookies([cookie])
        return page

    return open_page


def serious_violations(page):
    """What axe-core finds that is serious or critical."""
    page.wait_for_load_state()
    return [
        (violation["id"], [node["target"] for node in violation["nodes"]])
        for violation in Axe().run(page).response["violations"]
        if violation["impact"] in ("serious", "critical")
    ]
