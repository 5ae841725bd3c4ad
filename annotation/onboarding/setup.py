"""What an admin decides about training, hidden checks and repeats."""

from collections import Counter
from collections.abc import Sequence
from functools import partial

from django.db.models import QuerySet

from annotation import audit
from annotation.answers.gold import settle
from annotation.answers.reader import gold_keys
from annotation.codebook import CANNOT_TELL, Codebook
from annotation.codebook.values import from_key
from annotation.db.locks import locked
from annotation.errors import InputError
from annotation.models import Assignment, Item, Member, Project
from annotation.onboarding.probes import TRUSTED_GOLD
from annotation.onboarding.second_try import begin_second_try
from annotation.onboarding.training_round import has_gold, training_items
from annotation.team.headcount import recount_team
from annotation.words import counted
from annotation.work import holds

MAX_TRAINING_ITEMS = 200
MIN_EVERY, MAX_EVERY = 5, 10_000
SETTINGS = ("pass_mark", "check_every", "repeat_every")
# The gold that an item shows a trainee, as pairs of a question's id and a key.
_Shown = frozenset[tuple[int, str]]


def trainees(project: Project) -> QuerySet[Member]:
    present = project.members.filter(annotates=True).exclude(status=Member.Status.REMOVED)
    return present.exclude(user=None, answered__gt=0).order_by("name")


def change_training(admin: Member, **changes: int) -> None:
    """Set any of `SETTINGS`; 0 turns one off. A new pass mark leaves earlier results standing."""
    project = admin.project
    for name, value in changes.items():
        if name == "pass_mark" and not 0 <= value <= 100:
            raise InputError("The pass mark must be from 0 to 100 percent.", field=name)
        if name != "pass_mark" and value and not MIN_EVERY <= value <= MAX_EVERY:
            raise InputError(
                f"Give a number from {MIN_EVERY} to {MAX_EVERY:,}, or 0 for none.", field=name
            )
    with locked(project):
        changes = {name: new for name, new in changes.items() if new != getattr(project, name)}
        for name, value in changes.items():
            setattr(project, name, value)
            audit.record(project, "settings", f"Set {name.replace('_', ' ')} to {value}", by=admin)
        project.save(update_fields=list(changes))
        if changes.keys() - {"pass_mark"}:
            project.members.update(next_check=0, next_repeat=0)


def add_training_items(admin: Member, *, count: int = 0, keys: Sequence[str] = ()) -> int:
    """Add the items with these ids of the user's, or `count` that spread over the labels.

    They count as seen by everyone from then on. Returns how many were added.
    """
    project = admin.project
    if bool(count) == bool(keys):
        raise InputError("Give either a number of items or their ids.", field="count")
    with locked(project):
        if training_items(project).count() + (count or len(set(keys))) > MAX_TRAINING_ITEMS:
            raise InputError(
                f"A training round holds at most {MAX_TRAINING_ITEMS} items.",
                field="count" if count else "keys",
            )
        ids = (
            _find_named(project, keys)
            if keys
            else _spread_over_labels(project, project.items, count)
        )
        if not ids and not keys:
            raise InputError(
                "No further item has gold and all its answers yet: load or decide some gold, "
                "or name gold items by their ids.",
                field="count",
            )
        Item.objects.filter(id__in=ids).update(training=True, public=True)
        holds.release(project, item__in=ids)
        settle(project, ids)
        _note_change(admin, f"Added {counted(len(ids), 'training item')}")
    return len(ids)


def remove_training_item(admin: Member, item_id: int) -> None:
    """Take an item out of the round. It stays public, since people may have seen its gold."""
    with locked(admin.project):
        if not training_items(admin.project).filter(id=item_id).update(training=False):
            raise InputError(f"Item {item_id} is not in the training round.", field="item")
        holds.release(admin.project, item=item_id)
        _note_change(admin, "Removed a training item")


def set_training_state(admin: Member, member: Member, state: str) -> None:
    """Excuse a member from the round, or give them another try, on other items if there are any."""
    if state not in (Member.Training.DUE, Member.Training.EXCUSED):
        raise InputError('The state can be set to "due" or "excused".', field="state")
    project = admin.project
    with locked(project):
        holds.release(project, member=member, kind=Assignment.Kind.TRAINING)
        if state == Member.Training.DUE:
            begin_second_try(member, partial(_spread_over_labels, project))
        member.training = state
        member.save(update_fields=["training"])
        recount_team(project)
        audit.record(project, "members", f"Training set to {state}", by=admin, about=member)


def _note_change(admin: Member, detail: str) -> None:
    project = admin.project
    project.has_training = training_items(project).exists()
    project.save(update_fields=["has_training"])
    recount_team(project)
    audit.record(project, "settings", detail, by=admin)


def _find_named(project: Project, keys: Sequence[str]) -> list[int]:
    named = project.items.filter(key__in=keys).annotate(has_gold=has_gold(project))
    found = list(named.values_list("id", "key", "has_gold", "training"))
    for key in keys:
        golds = [gold for _, other, gold, _ in found if other == key]
        if not any(golds):
            why = "has no gold to train on" if golds else "is not in this project"
            raise InputError(f'The item "{key[:80]}" {why}.', field="keys")
    return [id for id, _, gold, training in found if gold and not training]


def _spread_over_labels(project: Project, items: QuerySet[Item], count: int) -> list[int]:
    """Choose finished items, each time the one whose gold answers are least covered so far."""
    candidates: list[int] = []
    for state in (*TRUSTED_GOLD, Item.State.SINGLE):
        finished = items.filter(state=state, vacancies=0, doubted=False, training=False)
        candidates += finished.order_by("severity").values_list("id", flat=True)[:1_000]
    gold = gold_keys(candidates)
    # One item for each distinct gold is enough to choose from at each turn.
    by_gold: dict[_Shown, list[int]] = {}
    for id in candidates:
        if shown := _certain_gold(project.codebook, gold.get(id, {})):
            by_gold.setdefault(shown, []).append(id)
    left = dict(sorted(by_gold.items(), key=lambda pair: -len(pair[1]))[:1_000])
    ids, covered = list[int](), Counter[tuple[int, str]]()
    while left and len(ids) < count:
        best = min(left, key=lambda shown: sum(map(covered.__getitem__, shown)) / len(shown))
        covered.update(best)
        ids.append(left[best].pop(0))
        if not left[best]:
            del left[best]
    return ids


def _certain_gold(codebook: Codebook, keys: dict[int, str]) -> _Shown:
    """Return the gold that can be scored, or nothing if a label's valence is unknown."""
    shown = set()
    for question in codebook.in_use:
        if question.kind != "text" and question.id in keys:
            value = from_key(question, keys[question.id])
            if isinstance(value, tuple) and question.lacks_valence(value):
                return frozenset()
            if value != CANNOT_TELL:
                shown.add((question.id, keys[question.id]))
    return frozenset(shown)
