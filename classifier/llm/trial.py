"""A test call. It sends a made-up sentence, and nothing of any project."""

import json
import time
from typing import NamedTuple

from annotation.codebook.spec import from_spec
from annotation.errors import InputError
from classifier.llm.caller import Caller
from classifier.llm.endpoints import Address
from classifier.llm.item_messages import chat
from classifier.llm.prompts import Settings
from classifier.llm.reply_parser import parse_reply
from classifier.llm.reply_schema import reply_schema
from classifier.llm.responses import PassingError
from classifier.llm.system_message import system_message
from classifier.models import Prompt, Reply

TIMEOUT = 45
_SENTENCE = "It rained all day."
_CODEBOOK = {"name": "Weather", "labels": ["About the weather", "About something else"]}


class Trial(NamedTuple):
    works: bool
    message: str


def try_call(address: Address, model: str) -> Trial:
    """Ask the model one question, and say in plain words what came of it."""
    codebook, started = from_spec(_CODEBOOK), time.monotonic()
    schema, limit = json.dumps(reply_schema(codebook)), Settings.max_tokens
    prompt = Prompt(model=model.strip(), temperature=0, max_tokens=limit, schema=schema)
    messages = chat(system_message(codebook), {"item": {"text": _SENTENCE}})
    try:
        with Caller(address, prompt, at_once=1, timeout=TIMEOUT) as caller:
            outcome = caller.ask_once(messages)
    except (InputError, PassingError) as error:
        return Trial(False, str(error))
    if outcome.failure:
        return Trial(False, f"{Reply.Failure(outcome.failure).label}. {outcome.detail}".strip())
    try:
        parse_reply(codebook, outcome.content, _SENTENCE)
    except InputError as error:
        return Trial(False, f"The server answers, but the reply did not fit the schema. {error}")
    said = f"{outcome.model or model} answered in {time.monotonic() - started:.1f} seconds."
    return Trial(True, " ".join([said, *caller.dialect.adjustments]))
