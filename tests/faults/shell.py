"""A process that stays to run pieces of code against an installation's database."""

import io
import json
import subprocess
import sys
import textwrap
import traceback
from contextlib import redirect_stdout


class Shell:
    """Starting a command costs more than most of the code that a test wants run."""

    def __init__(self, installation):
        command = ["shell", "--no-imports", "-c", f"import {__name__}; {__name__}.obey()"]
        self.process = installation.start(*command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)

    def run(self, code):
        """Give the JSON that the code prints. It has `json` and the core models at hand."""
        code = "import json\nfrom annotation.models import *\n" + textwrap.dedent(code)
        print(json.dumps(code), file=self.process.stdin, flush=True)
        printed, failure = json.loads(self.process.stdout.readline())
        assert not failure, failure
        return json.loads(printed or "null")


def obey():
    from django.db import connection

    for line in sys.stdin:
        failure = None
        with redirect_stdout(io.StringIO()) as printed:
            try:
                exec(json.loads(line), {})
            except Exception:
                failure = traceback.format_exc()
        # The database may be restarted before the next piece.
        connection.close()
        print(json.dumps([printed.getvalue(), failure]), flush=True)
