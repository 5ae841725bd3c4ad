"""How rounds are numbered, named and found. Pilots and rounds of coding again share one count."""

from django.db.models import Max

from annotation.errors import ConflictError, InputError
from annotation.models import Project, Round
from annotation.words import printable

MAX_NAME = 200
_MAX_NUMBER = 32_767


def next_number(project: Project) -> int:
    """Return the number of the next round. The caller holds the project's lock."""
    last: int = project.rounds.aggregate(last=Max("number"))["last"] or 0
    if last >= _MAX_NUMBER:
        raise InputError(f"A project has at most {_MAX_NUMBER:,} rounds.")
    return last + 1


def checked_name(project: Project, name: str) -> str:
    """Return the name for the next round, once it is known to lead to no other."""
    name = " ".join(name.split())
    if not 0 < len(name) <= MAX_NAME or printable(name) != name:
        raise InputError(f"Give the round a name of up to {MAX_NAME} characters.", field="name")
    if _with_name(project, name):
        raise ConflictError(f'The project has a round "{name}" already.', field="name")
    if name.isdecimal() and name != str(next_number(project)):
        raise InputError(
            f'"{name}" would be read as the number of another round: put a word before it.',
            field="name",
        )
    return name


def round_named(project: Project, given: str) -> Round:
    """Return the round with this number or, failing that, this name."""
    given = " ".join(given.split())
    rounds = list(project.rounds.order_by("number"))
    found = [one for one in rounds if str(one.number) == given] or _with_name(project, given)
    if found[1:]:
        numbers = ", ".join(str(one.number) for one in found)
        raise InputError(
            f'Several rounds are named "{given}": give one of the numbers {numbers}.', field="round"
        )
    if not found:
        known = ", ".join(f'"{one.name}"' for one in rounds[-10:])
        hint = f"; there are: {known}" if known else ""
        raise InputError(f'The project has no round "{given[:80]}"{hint}.', field="round")
    return found[0]


def _with_name(project: Project, name: str) -> list[Round]:
    rounds = project.rounds.order_by("number")
    return [one for one in rounds if one.name.casefold() == name.casefold()]
