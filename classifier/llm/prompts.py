"""The versions of a language model's prompt. Each change makes a new one."""

import json
import re
from dataclasses import asdict, dataclass, fields, replace
from typing import Any

from django.db.models import QuerySet

from annotation import audit
from annotation.db.locks import locked
from annotation.errors import ConflictError, InputError
from annotation.models import Member, Project
from classifier.llm import split
from classifier.llm.giveaways import Giveaways
from classifier.llm.references import tuning_gold
from classifier.llm.reply_schema import reply_schema
from classifier.llm.system_message import system_message
from classifier.models import Prompt, PromptExample, Run
from classifier.raters import outside

MAX_NAME, MAX_MODEL, MAX_INSTRUCTIONS = 100, 200, 20_000
LIMITS = {"nearest": (0, 20), "temperature": (0, 2), "max_tokens": (16, 100_000)}
# What an earlier version's predictions are called.
_VERSION_NAME = re.compile(r".* v\d+")


@dataclass(frozen=True)
class Settings:
    """What an admin chooses of a version. The rest comes from the codebook."""

    model: str = ""
    instructions: str = ""
    nearest: int = 0
    temperature: float = 0.0
    max_tokens: int = 1_000

    @classmethod
    def of(cls, prompt: Prompt | None) -> "Settings":
        return cls(*(getattr(prompt, one.name) for one in fields(cls))) if prompt else cls()


def versions_of(project: Project, name: str) -> QuerySet[Prompt]:
    """Select the versions of a name, newest first."""
    return project.prompts.filter(name=name).order_by("-number")


def save_version(
    project: Project, name: str, changes: dict[str, Any], *, by: Member | None
) -> tuple[Prompt, bool]:
    """Return the version that has these settings and today's codebook, and whether it is new.

    Settings that are not in `changes` stay as the latest version has them. If an earlier version
    is the same in all, that one is returned, so that its replies are not paid for again.
    """
    name = _checked_name(project, name)
    settings = settings_after(project, name, changes)
    split.deal(project)
    version, codebook = project.version, project.codebook
    text = _without_sealed(project, system_message(codebook, settings.instructions), settings)
    examples = tuning_gold(project) if settings.nearest else {}
    schema = json.dumps(reply_schema(codebook), ensure_ascii=False)
    with locked(project):
        if project.version != version:
            raise ConflictError("The codebook has just been changed: try again.")
        earlier = versions_of(project, name)
        for same in earlier.filter(**asdict(settings), text=text, schema=schema):
            # From a command, more gold is no change: run again, it must find its replies.
            if not by or dict(same.examples.values_list("item", "answers")) == examples:
                return same, False
        if settings.nearest and not examples:
            raise InputError("The tuning part has no gold to show as examples.", field="nearest")
        prompt = project.prompts.create(
            name=name,
            number=earlier.count() + 1,
            author=by,
            codebook_version=version,
            text=text,
            schema=schema,
            **asdict(settings),
        )
        PromptExample.objects.bulk_create(
            PromptExample(prompt=prompt, item_id=id, answers=examples[id])
            for id in project.items.filter(id__in=examples).values_list("id", flat=True)
        )
        audit.record(project, "models", f"Wrote the prompt {prompt}.", by=by)
    return prompt, True


def is_outdated(prompt: Prompt) -> bool:
    """Whether the codebook has changed since in a way that the prompt would show."""
    today = prompt.project.codebook
    return today is not prompt.codebook and system_message(today) != system_message(prompt.codebook)


def _checked_name(project: Project, name: str) -> str:
    name = " ".join(name.split())
    if not 0 < len(name) <= MAX_NAME or not name.isprintable():
        raise InputError(
            f"A language model needs a name of 1 to {MAX_NAME} characters.", field="name"
        )
    if _VERSION_NAME.fullmatch(name):
        raise InputError("Versions are numbered for you: leave the number out.", field="name")
    if project.predictors.filter(name=name, number__isnull=False).exists():
        raise InputError(f'"{name}" is the name of a built-in model; use another.', field="name")
    outside.check_names(project, [name], language_model=True)
    return name


def settings_after(project: Project, name: str, changes: dict[str, Any]) -> Settings:
    """Return the latest version's settings with these changes, once they are checked."""
    given = asdict(Settings.of(versions_of(project, name).first())) | changes
    model = given["model"].strip()
    instructions = "\n".join(given["instructions"].strip().splitlines())
    if not 0 < len(model) <= MAX_MODEL or not model.isprintable():
        raise InputError("Name the model as its provider does, such as llama3.2.", field="model")
    if len(instructions) > MAX_INSTRUCTIONS or "\0" in instructions:
        message = f"Instructions are text of at most {MAX_INSTRUCTIONS:,} characters."
        raise InputError(message, field="instructions")
    check_limits(given, LIMITS)
    return replace(Settings(**given), model=model, instructions=instructions)


def check_limits(given: dict[str, Any], limits: dict[str, tuple[int, int]]) -> None:
    """Refuse a number that is given and outside its (least, most)."""
    for name, (least, most) in limits.items():
        if given[name] is not None and not least <= given[name] <= most:
            raise InputError(f'"{name}" must be from {least:,} to {most:,}.', field=name)


def _without_sealed(project: Project, message: str, settings: Settings) -> str:
    """Return the message less the sealed texts that it shows. Instructions may show none."""
    whole, instructions = Giveaways(message), Giveaways(settings.instructions)
    sealed = split.items_of(project, Run.Part.VALIDATION).values_list("key", "text")
    for key, text in sealed.iterator(2_000):
        if (rest := whole.without(text)) == whole.message:
            continue
        if instructions.without(text) != instructions.message:
            raise InputError(
                f'The instructions quote item "{key[:80]}", which is in the sealed part.',
                field="instructions",
            )
        whole = Giveaways(rest)
    return whole.message
