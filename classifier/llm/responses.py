"""What a server's response means: a reply, a failure of this item, or trouble for the whole run."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from typing import Any

import orjson
from django.utils import timezone

from annotation.errors import InputError
from classifier.llm.item_messages import Messages, estimate_tokens
from classifier.models import Reply

Failure = Reply.Failure

MAX_QUOTED = 300
# No server's context is shorter. Those that report fewer tokens left out what they had cached.
MIN_CONTEXT = 500

_TOO_LONG = re.compile(
    r"context[ _](length|size|window)|(prompt|input) is too long|too many (input )?tokens", re.I
)
_FILTERED = re.compile(r"content[ _](filter|policy|management)|moderation", re.I)
_NO_CREDIT = re.compile(r"insufficient_quota|credit balance|insufficient (credits|balance)", re.I)
_BAD_KEY = re.compile(r"api[ _]key", re.I)
_NO_MODEL = re.compile(r"model_not_found|(invalid|unknown|not a valid) model", re.I)
_DELAY = re.compile(r'(?:retryDelay"\s*:\s*"|retry in |try again in )(\d+(?:\.\d+)?) ?(ms|s)', re.I)


class StopError(InputError):
    """No call will succeed until a person has changed something."""


class PassingError(Exception):
    """The same call may succeed later."""

    def __init__(self, message: str, *, wait: float | None = None) -> None:
        super().__init__(message)
        # The seconds that the server has asked for.
        self.wait = wait


class RateLimitError(PassingError):
    pass


class NoConnectionError(PassingError):
    pass


class TimedOutError(PassingError):
    pass


class NotAReplyError(PassingError):
    pass


class RejectedError(Exception):
    """The server will not take the request as it is worded."""

    def __init__(self, message: str, complaint: str) -> None:
        super().__init__(message)
        self.complaint = complaint


@dataclass(frozen=True)
class Outcome:
    """What came of asking about one item, before its content is read."""

    content: str = ""
    failure: str = ""
    detail: str = ""
    model: str = ""
    system_fingerprint: str = ""
    prompt_tokens: int | None = None
    reply_tokens: int | None = None


def read_response(status: int, headers: Mapping[str, str], text: str, sent: Messages) -> Outcome:
    """Return the outcome of a call, or raise one of this module's errors."""
    body = _json(text)
    choices = body.get("choices")
    choice = _mapping(choices[0]) if isinstance(choices, list) and choices else {}
    # OpenRouter sends its providers' errors inside a 200.
    error = body.get("error") or choice.get("error")
    if status == 200 and (error or choice.get("finish_reason") == "error"):
        code = str(_mapping(error).get("code"))
        status = int(code) if re.fullmatch(r"[45][0-9][0-9]", code) else 502
    if status != 200:
        said = _mapping(error).get("message") or error or body.get("message") or body.get("detail")
        return _read_error(status, headers, text, _text(said if body else text)[:MAX_QUOTED])
    if not isinstance(choice.get("message"), dict) and not choice.get("finish_reason"):
        raise NotAReplyError(
            "The server's answer is not a chat completion: the address usually ends in /v1."
        )
    return _read_completion(body, choice, sent)


def _read_completion(body: dict[str, Any], choice: dict[str, Any], sent: Messages) -> Outcome:
    message, usage = _mapping(choice.get("message")), _mapping(body.get("usage"))
    content = message.get("content")
    if isinstance(content, list):
        content = "".join(_text(_mapping(part).get("text")) for part in content)
    read = _count(usage.get("prompt_tokens"))
    written, total = _count(usage.get("completion_tokens")), _count(usage.get("total_tokens"))
    failure, detail = "", ""
    if message.get("refusal"):
        failure, detail = Failure.REFUSAL, _text(message["refusal"])[:MAX_QUOTED]
    elif choice.get("finish_reason") == "content_filter":
        failure = Failure.FILTERED
    elif read and _was_cut(sent, read):
        failure = Failure.CUT_PROMPT
        detail = (
            f"It read {read:,} tokens of about {estimate_tokens(sent):,}. Give the server a longer "
            "context; for Ollama, set OLLAMA_CONTEXT_LENGTH."
        )
    elif choice.get("finish_reason") == "length":
        failure = Failure.LENGTH
        detail = "Allow more tokens for a reply; a reasoning model spends them on thinking too."
    return Outcome(
        _text(content),
        failure,
        detail,
        _text(body.get("model"))[:200],
        _text(body.get("system_fingerprint"))[:200],
        read,
        # Some count thinking only in the total.
        max(written or 0, total - read) if read and total else written,
    )


def _was_cut(sent: Messages, read: int) -> bool:
    """Whether the server read less than was sent: under a token a word, or just a full context."""
    if read < MIN_CONTEXT:
        return False
    words = sum(len(one["content"].split()) for one in sent)
    is_context_size = 1 in (read.bit_count(), (read + 1).bit_count())
    return read < 0.9 * words or (is_context_size and estimate_tokens(sent) > 1.2 * read)


def _read_error(status: int, headers: Mapping[str, str], text: str, said: str) -> Outcome:
    quoted = f" It said: “{' '.join(said.split())}”" if said.strip() else ""
    if 300 <= status < 400:
        raise StopError(
            f"The server redirects to another address ({status}), and texts and keys go only to "
            "the one that was set: set the final address."
        )
    if status == 402 or (status < 500 and _NO_CREDIT.search(text)):
        raise StopError(f"The account at this address has no credit left ({status}).{quoted}")
    if status == 429:
        message = f"The server asks for fewer calls ({status}).{quoted}"
        raise RateLimitError(message, wait=_delay(headers, text))
    if status in (400, 403) and _FILTERED.search(text):
        return Outcome(failure=Failure.FILTERED, detail=said)
    if status in (401, 403) or (status == 400 and _BAD_KEY.search(said)):
        # Its words are left out, since they often quote part of the key.
        raise StopError(f"The server did not accept the key, or needs one ({status}).")
    if status == 413 or (status in (400, 422, 500) and _TOO_LONG.search(text)):
        detail = f"The prompt is too long for the model's context.{quoted}"
        return Outcome(failure=Failure.REJECTED, detail=detail)
    if status in (404, 405) or (status < 500 and _NO_MODEL.search(text)):
        raise StopError(
            f"The server knows no such model or path ({status}): check the model's name, and that "
            f"the address ends as its provider says, usually in /v1.{quoted}"
        )
    if status in (408, 409) or status >= 500:
        raise PassingError(f"The server failed ({status}).{quoted}", wait=_delay(headers, text))
    raise RejectedError(f"Status {status}.{quoted}", text)


def _delay(headers: Mapping[str, str], text: str) -> float | None:
    """Return the seconds to wait, from the header or, as Gemini gives them, from the body."""
    asked = headers.get("retry-after", "").strip()
    if re.fullmatch(r"[0-9]{1,9}(\.[0-9]+)?", asked):
        return float(asked)
    with suppress(ValueError, TypeError, OverflowError):
        return max(0, (parsedate_to_datetime(asked) - timezone.now()).total_seconds())
    found = _DELAY.search(text)
    return found and float(found[1]) / (1_000 if found[2] == "ms" else 1)


def _json(text: str) -> dict[str, Any]:
    try:
        body = orjson.loads(text)
    except orjson.JSONDecodeError:
        return {}
    # Gemini wraps its errors in a list.
    return _mapping(body[0] if isinstance(body, list) and body else body)


def _mapping(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _text(value: Any) -> str:
    return value.replace("\0", "") if isinstance(value, str) else ""


def _count(value: Any) -> int | None:
    return value if type(value) is int and 0 < value < 2**31 else None
