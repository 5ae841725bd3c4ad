"""Loading the export of a pilot, whose answers become a pilot again and never the study's."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace

import numpy as np

from annotation.answers.reader import with_answer
from annotation.answers.values import stored_values
from annotation.codebook import Value
from annotation.codebook.values import to_key
from annotation.db.locks import locked
from annotation.formats import CodedAnswers, Rows
from annotation.formats.export_columns import PILOT_COLUMNS, PILOT_NOTE
from annotation.formats.files.column import Column, Ints
from annotation.formats.plain.provenance import provenance
from annotation.models import Answer, Assignment, Load, PilotItem, Project, Revision
from annotation.rounds import meetings
from annotation.rounds.answers import assignments_of
from annotation.rounds.draws import MAX_ITEMS
from annotation.rounds.names import checked_name, next_number
from annotation.work.own_work import MAX_COMMENT
from transfer.loading.answer_writer import EARLIER_VERSION
from transfer.loading.overwritten import count_answers
from transfer.loading.plan import Given, LoadedPilot, Plan, Ref, as_given

Status, PILOT = Assignment.Status, Assignment.Kind.PILOT


def split_off_pilot(plan: Plan, rows: Rows) -> tuple[Rows, LoadedPilot | None]:
    """Return the rows without the columns that name a pilot, and that pilot if they do."""
    names, discussed = (rows.metadata.get(column) for column in PILOT_COLUMNS)
    if names is None or discussed is None or rows.kind != "answers" or not len(rows):
        return rows, None
    if len(set(names.cells(np.arange(len(rows))))) > 1:
        raise rows.problem("holds several pilots: load each one's own file.")
    pilot = plan.pilots.setdefault(names[0], LoadedPilot(names[0], discussed[0] == "1", {}, {}))
    metadata = {name: one for name, one in rows.metadata.items() if name not in PILOT_COLUMNS}
    # A note is about an answer, as a model's reason is, and must not become its item's metadata.
    return replace(rows, reason=metadata.pop(PILOT_NOTE, None), metadata=metadata), pilot


def plan_answers(
    project: Project,
    pilot: LoadedPilot,
    rows: Rows,
    answers: CodedAnswers,
    places: list[tuple[Ref, str]],
) -> Counter[str]:
    """Plan one question's answers, and count them. A pilot that the project has stays as it is."""
    question, given = answers.question, as_given(answers, provenance(answers))
    round = project.rounds.filter(is_pilot=True, name__iexact=pilot.name).first()
    if round is None:
        checked_name(project, pilot.name)
        for place, one in zip(places, given, strict=True):
            pilot.forms.setdefault(place, {})[question.id] = one
        if len({ref for ref, _ in pilot.forms}) > MAX_ITEMS:
            raise rows.problem(f"has more items than a pilot can, which is {MAX_ITEMS:,}.")
        return Counter(answers=len(places))
    values, own = stored_values(project, question), with_answer(assignments_of(round), question)
    known = {
        (item, name): (values.get(latest), values.get(measured))
        for item, name, latest, measured in own.values_list(
            "item", "member__name", "answer__value", "answer__measured"
        )
    }
    for place, one, row in zip(places, given, answers.row.tolist(), strict=True):
        if one.value not in known.get(place, ()):
            raise rows.error(
                row,
                f'the project\'s pilot "{round.name}" does not have this answer; if this is '
                f'another pilot, change its name in the column "{PILOT_COLUMNS[0]}".',
            )
    return Counter(answers_known=len(places))


def plan_remarks(
    pilot: LoadedPilot, rows: Rows, refs: Ints, member_name: Callable[[str], str]
) -> Counter[str]:
    """Plan the skips and notes of a pilot whose answers are planned, and count the new skips."""
    if not pilot.forms or not (annotator := rows.annotator):
        return Counter()

    def filled(column: Column | None) -> Iterator[tuple[tuple[Ref, str], str]]:
        if column:
            for row in np.flatnonzero(column.where(bool) & annotator.where(bool)):
                yield (int(refs[rows.item_index[row]]), member_name(annotator[row])), column[row]

    skips = [place for place in dict(filled(rows.skipped)) if place not in pilot.forms]
    pilot.forms.update({place: {} for place in skips})
    pilot.notes.update((place, note[:MAX_COMMENT]) for place, note in filled(rows.reason))
    return Counter(skips=len(skips))


def store(
    load: Load,
    pilot: LoadedPilot,
    item_id: Callable[[Ref], int],
    member_ids: Mapping[str, int],
    value_id: Callable[[int, Value | None], int | None],
) -> None:
    """Store a planned pilot as one that has ended."""
    project, at = load.project, load.created_at
    forms = {(item_id(ref), member_ids[name]): form for (ref, name), form in pilot.forms.items()}
    notes = {(item_id(ref), member_ids[name]): note for (ref, name), note in pilot.notes.items()}

    def version(given: Given) -> int:
        return EARLIER_VERSION if given.is_earlier else project.version

    with locked(project):
        round = project.rounds.create(
            name=checked_name(project, pilot.name),
            number=next_number(project),
            version=project.version,
            is_pilot=True,
            ended_at=at,
        )
        PilotItem.objects.bulk_create(
            PilotItem(round=round, item_id=id, turn=turn)
            for turn, id in enumerate(dict.fromkeys(id for id, _ in forms))
        )
        shared = {"round": round.number, "kind": PILOT, "load": load}
        shared |= {"version": project.version, "changed_at": at}
        made = Assignment.objects.bulk_create(
            Assignment(
                item_id=item,
                member_id=member,
                status=Status.ANSWERED if form else Status.SKIPPED,
                answered_at=at if form else None,
                comment=notes.get((item, member), ""),
                **shared,
            )
            for (item, member), form in forms.items()
        )
        answers, revisions = [], []
        for own, form in zip(made, forms.values(), strict=True):
            for id, one in form.items():
                ids = {
                    "value_id": value_id(id, one.value),
                    "measured_id": value_id(id, one.measured),
                }
                answers.append(
                    Answer(assignment=own, question=id, version=version(one), changed_at=at, **ids)
                )
            keys = {id: to_key(one.value) for id, one in form.items() if one.value is not None}
            sent = {"answers": keys if form else None, "version": project.version, "created_at": at}
            revisions.append(Revision(assignment=own, member_id=own.member_id, **sent))
        Answer.objects.bulk_create(answers)
        Revision.objects.bulk_create(revisions)
        count_answers(assignments_of(round), +1)
        if pilot.is_discussed:
            meetings.begin_meeting(round, list(meetings.expected_attendees(round)), by=None)


def take_back(load: Load) -> None:
    """Delete the pilots that a load brought."""
    with locked(load.project):
        for round in load.project.rounds.filter(is_pilot=True, ended_at=load.created_at):
            count_answers(assignments_of(round), -1)
            assignments_of(round).delete()
            round.delete()
