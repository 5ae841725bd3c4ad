"""Logs hold no users' text."""

import logging
import traceback
from typing import Any


class WithoutMessages(logging.Formatter):
    """Shows where an exception arose, but not its message, which often quotes the input."""

    def formatException(self, ei: Any) -> str:
        kind, _, trace = ei
        return "".join(traceback.format_tb(trace)) + kind.__name__
