"""The long form of the fault tests, on SQLite and then on PostgreSQL.

python -m benchmarks.faults [--kills N] [pytest options]

Simulated annotators, curators and a class that enters by its link answer five questions, while a
model trains and a language model is asked through a stand-in server. By default each process is
killed 20 times, and 55 people work for five minutes.
"""

import argparse
import os
import subprocess
import sys
from pathlib import Path

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--kills", type=int, default=20, help="the other sizes grow with it")
    options, for_pytest = parser.parse_known_args()
    tests = Path(__file__).parents[1] / "tests" / "faults"
    command = [sys.executable, "-m", "pytest", str(tests), "-v", "-s", *for_pytest]
    with_postgresql = [sys.executable, "-m", "tests.services", *command]
    variables = os.environ | {"LONG_FAULTS": str(options.kills)}
    sys.exit(max(subprocess.call(one, env=variables) for one in (command, with_postgresql)))
