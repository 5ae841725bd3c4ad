"""Whatever version 0.1 stored must look the same today, and what could be undone still can."""

import gzip
import json
import subprocess
import sys
from pathlib import Path

import pytest

from tests.stored.full import observations
from tests.stored.test_stored import within

HERE = Path(__file__).parent
EXPECTED = json.loads(gzip.decompress((HERE / "expected.json.gz").read_bytes()))
FIGURES = (
    *("basis", "items", "annotators", "answers", "alpha", "pi", "percent", "ac1"),
    *("versions", "rounds", "progress"),
)
# Ids change when a project moves, and wording and the method of intervals may improve.
NOT_COMPARED = {"id", "low", "high", "reason", "message", "notices", "changes", "sure"}


def comparable(value, *, without=NOT_COMPARED):
    if isinstance(value, dict):
        return {k: comparable(v, without=without) for k, v in value.items() if k not in without}
    if isinstance(value, list):
        return [comparable(one, without=without) for one in value]
    return pytest.approx(value, abs=1e-6) if isinstance(value, float) else value


def assert_same(now, then, where, **options):
    then = comparable(then, **options)
    assert within(now, then) == then, where


def assert_same_state(seen, step):
    now, then = seen[step], EXPECTED[step]
    assert_same(now["report"], {key: then["report"][key] for key in FIGURES}, step)
    for what, rows in then["exports"].items():
        # An undo is dated when the test runs.
        without = set() if step == "opened" else {"time"}
        # The history now marks answers under an earlier codebook. Those of `answers` are compared.
        without |= {"basis"} if what == "history" else set()
        assert_same(now["exports"][what], rows, (step, what), without=without)


def test_a_stored_database_opens_whole_and_can_be_undone(new_installation, tmp_path):
    new_installation.home.mkdir()
    stored = gzip.decompress((HERE / "intercoder.sqlite3.gz").read_bytes())
    (new_installation.home / "intercoder.sqlite3").write_bytes(stored)
    output = tmp_path / "seen.json"
    command = [sys.executable, "-m", observations.__name__, output]
    result = subprocess.run(command, env=new_installation.env, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    assert_all_is_there(json.loads(output.read_text()), "database")


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("form", ["backup", "archive"])
def test_so_do_a_stored_backup_and_archive(form):
    command = {"backup": ["restore"], "archive": ["load", "study"]}[form]
    observations.run(*command, HERE / f"{form}.intercoder")
    assert_all_is_there(observations.observe(), form)


def assert_all_is_there(seen, form):
    assert_same_state(seen, "opened")
    assert_same(
        seen["predicted"], EXPECTED["predicted"], "predicted", without={"confidence", "sure"}
    )
    assert_same_state(seen, "decisions undone")
    lists = EXPECTED["lists"]
    if form == "archive":
        # It holds no uploads, and no accounts, without which nobody is listed for training.
        members = comparable(lists["members"], without={"username"})
        lists = lists | {"loads": [], "training/results": [], "members": members}
    for route, rows in lists.items():
        assert_same(seen["lists"][route], rows, route)
    if form != "archive":
        assert_same_state(seen, "loads undone")
        assert_same_state(seen, "jobs done")
        batches = EXPECTED["jobs done"]["batches"]
        assert_same(seen["jobs done"]["batches"], batches, "the waiting bulk decision")
