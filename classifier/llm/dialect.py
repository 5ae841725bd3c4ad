"""How a request is worded for one server, and how to word it again when the server rejects it."""

import json
from dataclasses import dataclass, replace
from typing import Any

from classifier.llm.item_messages import Messages
from classifier.llm.reply_schema import without_enums
from classifier.models import Prompt

# From the strictest way of asking for JSON to none, with what a run records of each.
_FORMATS = (
    "",
    "The server rejected the schema, so it was sent without its lists of labels.",
    "The server takes no schema, so it was only asked for JSON.",
    "The server takes no response format, so only the prompt described it.",
)


@dataclass(frozen=True)
class Dialect:
    # Ollama reads only "max_tokens" and says nothing of the other, so that one is tried first.
    renames_limit: bool = False
    dropped: tuple[str, ...] = ()
    format: int = 0

    def request(self, prompt: Prompt, messages: Messages, host: str) -> dict[str, Any]:
        """Return the body of a chat completion."""
        # Left out, these would come from the model's files on vLLM and Ollama.
        sampling = {"temperature": prompt.temperature} | (
            {"top_p": 1} if prompt.temperature else {}
        )
        body: dict[str, Any] = {
            "model": prompt.model,
            "messages": messages,
            "max_completion_tokens" if self.renames_limit else "max_tokens": prompt.max_tokens,
            **{name: value for name, value in sampling.items() if name not in self.dropped},
        }
        if self.format < 2:
            schema = json.loads(prompt.schema)
            schema = without_enums(schema) if self.format else schema
            strict = {"name": "answers", "strict": True, "schema": schema}
            body["response_format"] = {"type": "json_schema", "json_schema": strict}
        elif self.format == 2:
            body["response_format"] = {"type": "json_object"}
        if host == "openrouter.ai" or host.endswith(".openrouter.ai"):
            # Or it may pick a provider that ignores the schema, and shorten the prompt.
            body |= {"provider": {"require_parameters": True}, "transforms": []}
        return body

    def after(self, complaint: str) -> "Dialect | None":
        """Return the dialect to try after this rejection, or None if no wording would help.

        One that names no other parameter is put down to the schema, since Gemini's name none.
        """
        if "max_tokens" in complaint and not self.renames_limit:
            return replace(self, renames_limit=True)
        for name in ("top_p", "temperature"):
            if name in complaint and name not in self.dropped:
                return replace(self, dropped=(*self.dropped, name))
        if self.format < len(_FORMATS) - 1:
            return replace(self, format=self.format + 1)
        return None

    @property
    def adjustments(self) -> list[str]:
        """Say how it differs from the request that the version describes."""
        renamed = ["The token limit was sent as max_completion_tokens."] * self.renames_limit
        dropped = [f"The server rejected {name}, so its own default held." for name in self.dropped]
        return [*renamed, *dropped, *filter(None, [_FORMATS[self.format]])]
