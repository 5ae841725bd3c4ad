"""Working through a run: in a worker or a command, with each reply stored as it comes."""

import time
import zlib
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import Future, wait
from contextlib import AbstractContextManager
from typing import Any, NamedTuple

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from annotation.db import sql
from annotation.db.locks import exclusive
from annotation.errors import InputError
from annotation.jobs.runner import JobError
from annotation.models import Job
from annotation.progress import Progress
from classifier.llm import consents, replies, runs, split
from classifier.llm.caller import Caller, OutageError
from classifier.llm.endpoints import find_address
from classifier.llm.item_messages import BYTES_PER_TOKEN, Asking, MessageWriter, estimate_tokens
from classifier.llm.responses import Outcome, StopError
from classifier.models import Prompt, Reply, Run
from classifier.predictions import prediction_rows

# Replies are stored together this often, so that they seldom hold up an annotator's save.
STORE_SECONDS = 0.4
LOOK_SECONDS = 1.0
# Its progress and a command's signs of life are written more seldom, for the same reason.
TELL_SECONDS = 5.0
# A run whose first calls all fail pauses: soon if the server is at fault, later if the model is.
HOPELESS_REQUESTS, HOPELESS_REPLIES = 5, 50
_ITEMS_READ_TOGETHER = 200


class _Call(NamedTuple):
    asking: Asking
    repeat: int
    estimated_tokens: int


def one_run_at_a_time(
    prompt: Prompt, *, refusal: str | None = None
) -> AbstractContextManager[None]:
    """Keep two processes from asking one model about the same items."""
    return exclusive(f"llm-{prompt.project_id}-{zlib.crc32(prompt.name.encode())}", refusal=refusal)


def run_job(job: Job, run: int) -> None:
    """Work on a run unless it was paused. While its server is down, the job backs off."""
    assert job.project
    waiting = runs.runs_of(job.project).filter(
        pk=run, state=Run.State.RUNNING, command_seen_at=None
    )
    if not (found := waiting.first()):
        return
    with one_run_at_a_time(found.prompt):
        try:
            if found := waiting.first():
                work_through(found, job.show_progress)
        except OutageError as error:
            raise JobError(str(error)) from None


def work_through(run: Run, progress: Progress) -> None:
    """Make the run's missing calls, until it is done or paused. Its `note` then says why.

    The caller holds `one_run_at_a_time`. An `OutageError` leaves the run to be tried again.
    """
    loop = _Loop(run, progress)
    try:
        loop.go()
    except OutageError as error:
        loop.update(note=f"{error} It will be tried again.")
        raise
    except InputError as error:
        loop.update(state=Run.State.PAUSED, note=str(error))
    finally:
        replies.announce(run.prompt)
        run.refresh_from_db()


class _Loop:
    def __init__(self, run: Run, progress: Progress) -> None:
        self.run, self.prompt, self.progress = run, run.prompt, progress
        self.pending: dict[Future[Outcome | None], _Call] = {}
        self.tokens = run.tokens
        # The most by which the server's count of a prompt has passed the estimate.
        self.underestimate = 1.0
        # The failures in a row since it started, or None once the model has answered.
        self.first_failures: list[Reply] | None = []
        self.halt: InputError | None = None
        self.is_wanted = True
        self.told_at = -TELL_SECONDS
        self.value_ids: replies.ValueIds = defaultdict(dict)

    def go(self) -> None:
        run = self.run
        address = find_address(run.url)
        split.deal(self.prompt.project)
        replies.publish(self.prompt)
        missing = runs.missing_calls(self.prompt, run)[1]
        failed = run.replies.exclude(failure__in=["", *Reply.ASKED_AGAIN]).count()
        self.update(failed=failed, total=run.answered + failed + len(missing), note="")
        if missing:
            with Caller(address, self.prompt, at_once=run.at_once, timeout=run.timeout) as caller:
                self._call_all(caller, self._calls(missing))
        if self.halt:
            raise self.halt
        if self.is_wanted:
            self.update(state=Run.State.DONE, note="", finished_at=timezone.now())

    def update(self, **values: Any) -> bool:
        """Change the run, unless it has been paused or handed over, and tell whether it was."""
        with transaction.atomic():
            return bool(self._ours().update(**values))

    def _ours(self) -> QuerySet[Run]:
        return Run.objects.filter(
            pk=self.run.pk,
            state=Run.State.RUNNING,
            command_seen_at__isnull=self.run.command_seen_at is None,
        )

    def _calls(self, missing: list[tuple[int, int]]) -> Iterator[_Call]:
        writer = MessageWriter(self.prompt)
        for batch in sql.batches(missing, _ITEMS_READ_TOGETHER):
            askings = {one.item_id: one for one in writer.about([id for id, _ in batch])}
            for id, repeat in batch:
                if asking := askings.get(id):
                    yield _Call(asking, repeat, estimate_tokens(asking.messages))

    def _call_all(self, caller: Caller, calls: Iterator[_Call]) -> None:
        following, looked_at = next(calls, None), -LOOK_SECONDS
        try:
            while True:
                if time.monotonic() - looked_at >= LOOK_SECONDS:
                    looked_at = time.monotonic()
                    self._look(caller)
                goes_on = self.is_wanted and not self.halt
                while goes_on and following and self._has_room(following):
                    self.pending[caller.submit(following.asking.messages)] = following
                    following = next(calls, None)
                if not goes_on:
                    caller.stop()
                if not self.pending:
                    break
                wait(self.pending, timeout=STORE_SECONDS)
                self._store_finished(caller)
        except KeyboardInterrupt:
            self._store_finished(caller)
            raise
        if goes_on and following:
            self.halt = StopError(f"Another call could pass the cap of {self.run.cap:,} tokens.")

    def _has_room(self, call: _Call) -> bool:
        """Whether this call may join those under way, even if all use every token they may."""
        calls = [call, *self.pending.values()]
        # More than can go at once, so that the next is ready when one ends.
        if len(calls) > 3 * self.run.at_once:
            return False
        read = self.underestimate * sum(one.estimated_tokens for one in calls)
        return (
            not self.run.cap
            or self.tokens + read + len(calls) * self.prompt.max_tokens <= self.run.cap
        )

    def _look(self, caller: Caller) -> None:
        """See whether the run may go on, and now and then tell how it is going."""
        if not (now := self._ours().first()):
            self.is_wanted = False
            return
        try:
            address = find_address(now.url)
            if not now.command_seen_at:
                consents.check_agreed(self.prompt.project, address)
        except InputError as error:
            self.halt = self.halt or error
        is_time = time.monotonic() - self.told_at >= TELL_SECONDS
        if now.note != caller.hold_up:
            self.update(note=caller.hold_up)
        if is_time and now.command_seen_at:
            self.update(command_seen_at=timezone.now())
        if is_time or now.command_seen_at:
            self.progress(f"Asking {self.prompt}", now.calls_made / (now.total or 1))
        if is_time:
            self.told_at = time.monotonic()

    def _store_finished(self, caller: Caller) -> None:
        finished, tokens = [], 0
        for future in [one for one in self.pending if one.done()]:
            call = self.pending.pop(future)
            try:
                outcome = future.result()
            except InputError as error:
                self.halt = self.halt or error
                continue
            if outcome:
                finished.append(replies.reply_from(self.run, call.asking, call.repeat, outcome))
                tokens += self._count_tokens(call, outcome)
        if finished:
            replies.store(self.run, finished, self.value_ids, tokens=tokens)
            self.tokens += tokens
            self._note_adjustments(caller.dialect.adjustments)
            self._watch_first_failures(finished)

    def _count_tokens(self, call: _Call, outcome: Outcome) -> int:
        """Return what the server says that a call used, or an estimate if it replied without."""
        if outcome.prompt_tokens:
            self.underestimate = max(
                self.underestimate, outcome.prompt_tokens / call.estimated_tokens
            )
        read = outcome.prompt_tokens or (call.estimated_tokens if outcome.content else 0)
        return read + (outcome.reply_tokens or len(outcome.content.encode()) // BYTES_PER_TOKEN)

    def _note_adjustments(self, made: list[str]) -> None:
        if new := [one for one in made if one not in self.run.adjustments]:
            prediction_rows.update(self.run, adjustments=[*self.run.adjustments, *new])

    def _watch_first_failures(self, finished: list[Reply]) -> None:
        if self.first_failures is None or not all(one.failure for one in finished):
            self.first_failures = None
            return
        self.first_failures += finished
        count, last = len(self.first_failures), finished[-1]
        unanswered = sum(one.failure in Reply.ASKED_AGAIN for one in self.first_failures)
        is_hopeless = unanswered >= HOPELESS_REQUESTS or count >= HOPELESS_REPLIES
        # The failures of earlier runs come first, and must not bar the way for good.
        if is_hopeless and not self.prompt.replies.filter(failure="").exists():
            why = f"The first {count} calls all failed. {last.get_failure_display()}. {last.detail}"
            self.halt = self.halt or StopError(why.strip())
