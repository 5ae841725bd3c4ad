"""The long form of the fault tests: 20 kills of each process, and five minutes of 53 people.

python -m benchmarks.faults [pytest options]
"""

import os
import subprocess
import sys
from pathlib import Path

if __name__ == "__main__":
    tests = Path(__file__).parents[1] / "tests" / "faults"
    command = [sys.executable, "-m", "pytest", str(tests), "-v", "-s", *sys.argv[1:]]
    with_postgresql = [sys.executable, "-m", "tests.services", *command]
    variables = os.environ | {"LONG_FAULTS": "1"}
    sys.exit(max(subprocess.call(one, env=variables) for one in (command, with_postgresql)))
