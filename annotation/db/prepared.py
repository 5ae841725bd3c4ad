"""Prepared statements on PostgreSQL, which takes longer to plan a save's than to run them."""

from typing import Any
from weakref import WeakKeyDictionary

import psycopg

# A plan made while a table was small would stay until the table is next analysed.
_RUNS_PER_PLANNING = 1_000
_runs: "WeakKeyDictionary[psycopg.Connection[Any], int]" = WeakKeyDictionary()


class PreparedCursor(psycopg.Cursor[Any]):
    def execute(self, query: Any, params: Any = None, **options: Any) -> Any:
        runs = _runs[self.connection] = _runs.get(self.connection, 0) + 1
        if runs % _RUNS_PER_PLANNING == 0:
            super().execute("DISCARD PLANS", prepare=False)
        return super().execute(query, params, prepare=True)
