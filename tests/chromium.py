"""Finds Chromium, for the tests and the benchmarks."""

import os
import shutil

# With these it reaches no other host.
QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
]


def find_chromium():
    # The build without a window of its own opens a page at a quarter of the cost.
    usual = ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"]
    return next(filter(None, map(shutil.which, [os.environ.get("CHROMIUM", ""), *usual])), None)
