"""Many calls at once, as fast as the server allows. It touches no database."""

import asyncio
import random
import threading
import time
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Self

from annotation.errors import InputError
from classifier.llm.client import Client
from classifier.llm.dialect import Dialect
from classifier.llm.endpoints import Address
from classifier.llm.item_messages import Messages
from classifier.llm.responses import (
    Failure,
    NoConnectionError,
    NotAReplyError,
    Outcome,
    PassingError,
    RateLimitError,
    RejectedError,
    StopError,
    TimedOutError,
)
from classifier.models import Prompt

ATTEMPTS = 5
FIRST_WAIT, LONGEST_WAIT = 0.5, 30.0
# A server is down once it has failed on more items than this, with no reply for so long.
FEW_ITEMS, OUTAGE_SECONDS = 3, 60.0
# A limit on calls that lasts longer than this is waited out like an outage.
LIMITED_SECONDS = 600.0


class OutageError(InputError):
    """The server gives no replies for now."""


@dataclass
class _Trouble:
    """The failed attempts since the last reply."""

    since: float = field(default_factory=time.monotonic)
    calls: set[int] = field(default_factory=set)
    rate_limits: int = 0


class Caller:
    """Asks about items in a thread of its own, and tries again where that may help.

    The first call goes alone, to find the wording that the server takes and how fast it is.
    """

    def __init__(self, address: Address, prompt: Prompt, *, at_once: int, timeout: float) -> None:
        self.dialect = Dialect()
        # What the calls are waiting for, if anything.
        self.hold_up = ""
        self._client, self._host, self._prompt = Client(address, timeout), address.host, prompt
        self._at_once, self._timeout = at_once, timeout
        self._window, self._active, self._replies = 1.0, 0, 0
        self._resume_at = self._slowed_at = 0.0
        self._trouble: _Trouble | None = None
        self._stopping, self._changed = asyncio.Event(), asyncio.Event()
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        asyncio.run_coroutine_threadsafe(self._close(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def submit(self, messages: Messages) -> "Future[Outcome | None]":
        """Ask as soon as there is room. The result is None if the caller was stopped first.

        It raises `StopError` or `OutageError` when the whole run cannot go on.
        """
        return asyncio.run_coroutine_threadsafe(self._ask(messages), self._loop)

    def ask_once(self, messages: Messages) -> Outcome:
        """Ask now, and raise any error of `responses` instead of trying again."""
        return asyncio.run_coroutine_threadsafe(self._call(messages), self._loop).result()

    def stop(self) -> None:
        """Send nothing more. Calls that are under way are paid for, so they still end."""
        self._loop.call_soon_threadsafe(self._stop)

    def _stop(self) -> None:
        self._stopping.set()
        self._changed.set()

    async def _close(self) -> None:
        others = asyncio.all_tasks() - {asyncio.current_task()}
        for task in others:
            task.cancel()
        await asyncio.gather(*others, return_exceptions=True)
        await self._client.close()
        await self._loop.shutdown_asyncgens()

    async def _ask(self, messages: Messages) -> Outcome | None:
        failures, replies_before = 0, self._replies
        try:
            while await self._take_turn():
                started = time.monotonic()
                try:
                    return await self._call(messages)
                except PassingError as error:
                    trouble = self._note_trouble(error, id(messages), started)
                    if isinstance(error, RateLimitError):
                        continue
                    failures += 1
                    is_up = self._replies > replies_before or len(trouble.calls) <= FEW_ITEMS
                    if failures >= ATTEMPTS and is_up:
                        return Outcome(failure=Failure.NO_REPLY, detail=str(error))
                    wait = min(error.wait or _back_off(failures), LONGEST_WAIT)
                finally:
                    self._active -= 1
                    self._changed.set()
                await _wait_for(self._stopping, wait)
        except (StopError, OutageError):
            self._stop()
            raise
        return None

    async def _take_turn(self) -> bool:
        while not self._stopping.is_set():
            if (wait := self._resume_at - time.monotonic()) > 0:
                await _wait_for(self._stopping, wait)
            elif self._active >= int(self._window):
                self._changed.clear()
                await self._changed.wait()
            else:
                self._active += 1
                return True
        return False

    async def _call(self, messages: Messages) -> Outcome:
        """Send a request, in other wordings too if the server rejects it."""
        dialect: Dialect | None = self.dialect
        first_complaint = ""
        while dialect:
            started = time.monotonic()
            try:
                outcome = await self._client.call(
                    dialect.request(self._prompt, messages, self._host)
                )
            except RejectedError as error:
                first_complaint = first_complaint or str(error)
                # Once a wording has worked, a rejection is the item's fault.
                dialect = None if self._replies else dialect.after(error.complaint)
                continue
            if outcome.content or outcome.model:
                self.dialect = dialect
                self._note_reply(time.monotonic() - started)
            return outcome
        return Outcome(failure=Failure.REJECTED, detail=first_complaint)

    def _note_reply(self, seconds: float) -> None:
        """Let more calls go at once, while a server that takes them in turn would be in time."""
        if not self._replies:
            self._window = max(1, self._timeout / 2 / max(seconds, 1e-3))
        elif seconds < self._timeout / 2:
            self._window += 0.25
        self._window = min(self._window, self._at_once)
        self._replies, self._trouble, self.hold_up = self._replies + 1, None, ""

    def _note_trouble(self, error: PassingError, call: int, started: float) -> _Trouble:
        """Slow down or wait as this error asks, or raise if the run cannot go on."""
        now, trouble = time.monotonic(), self._trouble or _Trouble()
        self._trouble, self.hold_up = trouble, str(error)
        if not self._replies and isinstance(error, NotAReplyError):
            raise StopError(str(error))
        if not self._replies and isinstance(error, NoConnectionError):
            raise OutageError(str(error))
        # Calls that were under way together tell of one overload.
        if isinstance(error, RateLimitError | TimedOutError) and started >= self._slowed_at:
            self._window, self._slowed_at = max(1, self._window / 2), now
            trouble.rate_limits += 1
        if isinstance(error, RateLimitError):
            wait = max(error.wait or _back_off(trouble.rate_limits), FIRST_WAIT / 10)
            self._resume_at = max(self._resume_at, now + wait)
            is_down = self._resume_at - trouble.since > LIMITED_SECONDS
        else:
            trouble.calls.add(call)
            is_down = len(trouble.calls) > FEW_ITEMS and now - trouble.since > OUTAGE_SECONDS
        if is_down:
            raise OutageError(str(error))
        return trouble


def _back_off(failures: int) -> float:
    return min(FIRST_WAIT * 2 ** min(failures - 1, 20), LONGEST_WAIT) * random.uniform(0.75, 1)


async def _wait_for(event: asyncio.Event, seconds: float) -> None:
    with suppress(TimeoutError):
        await asyncio.wait_for(event.wait(), seconds)
