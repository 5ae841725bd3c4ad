from dataclasses import replace

from annotation.jobs.kinds import KINDS


def lower_request_limit(monkeypatch, *kinds, to=0):
    """Have jobs do the work of a project that is small enough for a test."""
    for kind in kinds:
        monkeypatch.setitem(KINDS, kind, replace(KINDS[kind], request_limit=to))
