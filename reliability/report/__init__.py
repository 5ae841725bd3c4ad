"""One report for a project, a file, or any other raters, with no Django.

`build.build_report` turns a `ledger.Ledger` into the report JSON. `sections` turns that JSON into
the tables and charts which the dashboard, the HTML report, CSV and the terminal all show.
"""

from typing import Any

# The report, and each of its parts, as it is stored and sent: plain JSON.
Json = dict[str, Any]
