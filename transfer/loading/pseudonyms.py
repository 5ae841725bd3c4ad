"""Replacing a person's name wherever loads have left it: in files' names, and in their records."""

import re
import unicodedata
from collections.abc import Iterable
from functools import partial
from typing import Any

from django.db.models import Value
from django.db.models.functions import Concat, Substr
from django.dispatch import receiver

from annotation import audit
from annotation.db import disk
from annotation.errors import ConflictError
from annotation.models import Member
from annotation.team.members import pseudonymised
from transfer.loading.models import Upload

_RECORDS = ("options", "preview", "summary", "problem")
# Anywhere but inside a word or a number. A capital letter starts a word: codedByAna.csv.
_EDGE = r"(?:(?<![^\W\d_])|(?![^\W\d_])|(?-i:(?<=[a-z])(?=[A-Z])))(?!(?<=\d)\d)"
_SHORTEST_IN_PROSE = 3


@receiver(pseudonymised)
def replace_names(*, member: Member, names: set[str], **signal: Any) -> None:
    """Put the member's pseudonym in place of these names. The caller holds the project's lock."""
    project = member.project
    replacer = _Replacer(member, names | ({member.user.username} if member.user else set()))
    loads, uploads = list(project.loads.all()), list(project.uploads.all())
    # Its worker has the name in memory, and would write it back or make a new member of it.
    if busy := next((one for one in uploads if one.is_busy), None):
        raise ConflictError(
            f"{busy.name} is being read, loaded or undone, and may name this person: "
            "try again when that has finished."
        )
    for old in {one.name for one in loads} | {one.name for one in uploads}:
        if (new := replacer.in_file_name(old)) != old:
            project.loads.filter(name=old).update(name=new)
            entries = project.audit_entries.filter(topic="data", detail__startswith=f"{old}: ")
            entries.update(detail=Concat(Value(new), Substr("detail", len(old) + 1)))
    for upload in uploads:
        _replace_in_upload(upload, replacer)
    disk.empty_log_soon()


class _Replacer:
    def __init__(self, member: Member, names: set[str]) -> None:
        self.pseudonym, self.folded = member.name, {name.casefold() for name in names}
        others = member.project.members.exclude(pk=member.pk).values_list("name", flat=True)
        shared = {word for name in others for word in _words(name)}
        # A file is often named by a first name or a surname alone.
        own_words = {w for name in names for w in _words(name) if w.isalpha()} - shared
        long_names = {name for name in names if len(name) >= _SHORTEST_IN_PROSE}
        long_words = {word for word in own_words if len(word) >= _SHORTEST_IN_PROSE}
        self.in_file_name = partial(self._replaced, _pattern(names | long_words))
        self._in_prose = partial(self._replaced, _pattern(long_names))

    def in_record(self, value: Any, key: str = "") -> Any:
        if isinstance(value, dict):
            return {key: self.in_record(inner, key) for key, inner in value.items()}
        if isinstance(value, list):
            return [self.in_record(inner) for inner in value]
        if not isinstance(value, str):
            return value
        if value.casefold() in self.folded:
            return self.pseudonym
        return self.in_file_name(value) if key == "name" else self._in_prose(value)

    def _replaced(self, pattern: re.Pattern[str], text: str) -> str:
        # A Mac writes the accents in a file's name as characters of their own.
        new, count = pattern.subn(lambda _: self.pseudonym, unicodedata.normalize("NFC", text))
        return new if count else text


def _replace_in_upload(upload: Upload, replacer: _Replacer) -> None:
    values = {field: replacer.in_record(getattr(upload, field)) for field in _RECORDS}
    values["name"] = replacer.in_file_name(upload.name)
    if all(getattr(upload, field) == value for field, value in values.items()):
        return
    if upload.is_draft:
        # The files themselves hold the name, and loading them would bring it back.
        detail = f"{values['name']}: discarded unloaded, since it named a pseudonymised person"
        audit.record(upload.project, "data", detail, by=None)
        upload.delete()
    else:
        Upload.objects.filter(pk=upload.pk).update(**values)


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", unicodedata.normalize("NFC", name).lower())


def _pattern(names: Iterable[str]) -> re.Pattern[str]:
    """Matches any of the names, whatever stands between its words: ana_lopez, Ana-Lopez."""
    spelled = {r"[\W_]*".join(_words(name)) or re.escape(name) for name in names}
    choices = "|".join(sorted(spelled, key=len, reverse=True)) or "(?!)"
    return re.compile(f"{_EDGE}(?:{choices}){_EDGE}", re.IGNORECASE)
