"""A small project with simulated annotators, in which everything has happened once."""

import csv
import datetime
import io
import json
import random

from django.core.management import call_command, get_commands, load_command_class

from annotation.answers.exposure import reveal
from annotation.answers.gold import settle
from annotation.answers.saves import save_answer
from annotation.answers.values import store_value
from annotation.db.locks import locked
from annotation.formats import Source
from annotation.items.additions import NewItem, add_items
from annotation.models import Assignment, Item, Suggestion
from annotation.work.hands import hold_item, next_items
from classifier.raters.outside import store_predictions
from goldstandard.decisions.outcomes import decide, undo
from goldstandard.releases.freeze import create_release
from tests.built_once import built_once
from tests.factories import CLIMATE, answer, make_member, make_project
from transfer.exporting.exports import Choice, Export
from transfer.loading.loads import load_files

AWKWARD = [
    "=SUM(A1:A9)",
    "+1 for this",
    "-5",
    "@home, 'at last'",
    "'=already quoted",
    'She said "no";\nthen left.',
    "<r>not & markup</r>",
    "<script>alert(1)</script>",
    "مرحبا 你好 🙂 a\u2028b",
    "NA",
    "_x0041_ 1.0",
]
HEADLINE = ("items", "annotators", "answers", "alpha", "alpha_nominal", "percent", "pi", "basis")


@built_once
def make_study(slug="study", codebook="values", *, count=80):
    texts = AWKWARD + [f"Sentence number {number}." for number in range(count - len(AWKWARD))]
    items = [
        NewItem(
            f"{number:03}",
            text,
            target="=Acme" if codebook == "headlines" else "",
            document=f"Hearing {number // 4}" if codebook == "values" else "",
            date=datetime.date(2024, 1, 1 + number % 28),
            metadata={"desk": "AB"[number % 2], "coder": "-x", "label": "old"} if number else None,
        )
        for number, text in enumerate(texts)
    ]
    project = make_project(slug, codebook=codebook, items=0)
    # What has happened in it must not be left to the draw.
    project.seed = {"values": 1, "headlines": 2}[codebook]
    project.save(update_fields=["seed"])
    add_items(project, items)
    ana, ben, cy = (make_member(project, name) for name in ("ana", "-ben", "cy"))
    kim = make_member(project, "kim", "admin")
    project.refresh_from_db()
    question, draw = project.codebook.question(), random.Random(1)
    names = [label.name for label in question.labels[:4]]
    stored = list(project.items.order_by("id"))

    def labels(item):
        choice = [names[int(item.key) % 4 if draw.random() < 0.75 else draw.randrange(4)]]
        return choice + [names[0]] * (question.multiple and draw.random() < 0.2)

    load_files(
        project,
        [
            table(
                {
                    "item": item.key,
                    "target": item.target,
                    "annotator": name,
                    "label": labels(item)[0],
                }
                for item in stored[-4:]
                for name in ("Earlier coder", "007")
            )
        ],
    )
    first = store_value(project, question, question.answer(names[:1]))
    for item in project.items.filter(blind=False).order_by("id")[:8]:
        Suggestion.objects.create(item=item, value_id=first, source="test", examples=[item.pk])
    by_id = {item.pk: item for item in stored}
    for member in (ana, ben, cy, ana):
        hand = next_items(member)
        for number in range(count * 2 // 3):
            if not hand:
                break
            item = by_id[hand[0]["item"]["id"]]
            chosen = [] if number == 5 and question.allow_none else labels(item)
            hand = save_answer(member, item_id=item.pk, labels=None if number == 3 else chosen).hand

    disputed = list(project.items.filter(state="disputed").order_by("-blind", "id"))
    decide(kim, item_id=disputed[0].pk, labels=names[:1], reason="gap", note="=See the guidelines")
    undo(kim, decision_id=decide(kim, item_id=disputed[1].pk, outcome="exclude").pk)
    decide(kim, item_id=disputed[2].pk, outcome="more")
    third = next(m for m in (ana, ben, cy) if not m.assignments.filter(item=disputed[2]))
    answer(third, disputed[2], names[3])

    # One changes their mind on their own, and one after seeing the others.
    for item, has_seen in ((disputed[3], False), (disputed[4], True)):
        own = item.assignments.filter(status="answered", member__user__isnull=False).first()
        if has_seen:
            reveal(own.member, [item.pk])
        answer(own.member, item, question.labels[5].name)

    again = disputed[5]
    with locked(project):
        project.rounds.create(number=1, name="After the pilot")
        Item.objects.filter(pk=again.pk).update(round=1, state="open")
        settle(project, [again.pk], "answers")
    for member in (ana, ben):
        with locked(project):
            hold_item(member, again.pk)
        answer(member, again, question.labels[6].name)
    practice = Assignment.objects.create(
        item=stored[-1], member=ana, kind="training", status="answered"
    )
    practice.answers.create(value_id=first, version=1)

    create_release(kim, name="First cut")
    guesses = ((item.pk, question.answer([names[int(item.key) % 4]]), 0.75) for item in stored)
    store_predictions(project, question, "outside", guesses, by=None)
    project.refresh_from_db()
    return project


@built_once
def make_climate_study(slug="climate", codebook=CLIMATE, *, count=40):
    """Several questions. Its last four items are open, and a curator has been at the disputes."""
    items = [
        NewItem(f"{n:03}", f"Article {n}.", metadata={"tone": "calm", "checked by desk": n})
        for n in range(count)
    ]
    project = make_project(slug, codebook=codebook, items=items, blind_share=0)
    ana, ben = (make_member(project, name) for name in ("ana", "ben"))
    # Names from files have spaces.
    project.members.filter(pk=ben.pk).update(name="ben by proxy")
    kim = make_member(project, "kim", "admin")
    project.refresh_from_db()
    stored, draw = list(project.items.order_by("id")), random.Random(1)
    names = [question.name for question in project.codebook.questions]

    def answers(number):
        def noisy(value, choices):
            return value % choices if draw.random() < 0.8 else draw.randrange(choices)

        is_relevant = noisy(number, 4) > 0
        frames = ["Conflict", "Economy", "Morality"][noisy(number, 3) :][:2]
        tone = [1, 2, 3, 4, 5, "(cannot tell)"][noisy(number, 6)]
        values = [
            ["Yes" if is_relevant else "No"],
            *((frames, [tone]) if is_relevant else (None, None)),
            noisy(number, 5) / 2,
            draw.choice([*AWKWARD, "A|B", None, None, None, None]),
        ]
        return dict(zip(names, values, strict=True))

    for member in (ana, ben):
        for number, item in enumerate(stored[:-4]):
            save_answer(member, item_id=item.pk, answers=answers(number))
    save_answer(ana, item_id=stored[-4].pk)
    # One leaves the later questions behind after seeing the other's answers.
    changed = project.items.filter(state="agreed", golds__question=2).order_by("id")[0]
    reveal(ana, [changed.pk])
    save_answer(ana, item_id=changed.pk, answers={names[0]: ["No"], names[3]: 1})

    disputed = project.items.filter(golds__question=4, golds__state="disputed").order_by("id")
    first, second = disputed[:2]
    decide(kim, item_id=first.pk, answers={names[3]: 7}, reason="slip", note="Counted again")
    decide(kim, item_id=second.pk, outcome="exclude")
    create_release(kim, name="First cut")
    for question in project.codebook.with_labels:
        ids = [(label.id,) for label in question.labels]
        guesses = ((item.pk, ids[n % len(ids)], 0.75) for n, item in enumerate(stored))
        store_predictions(project, question, "outside", guesses, by=None)
    project.refresh_from_db()
    return project


def table(records):
    return Source("table.jsonl", "\n".join(map(json.dumps, records)).encode())


def exported(project, what, **options):
    return b"".join(Export(project, Choice(what, **options), by=None).start())


def records(data):
    return list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"), newline="")))


def command_line(capsys, name, *arguments):
    """Run a command as the shell would, but in this process. Give its status and what it printed.

    It closes the database connection, so the test must not run inside a transaction.
    """
    command = load_command_class(get_commands()[name], name)
    capsys.readouterr()
    try:
        command.run_from_argv(["intercoder", name, *map(str, arguments)])
    except SystemExit as stop:
        return stop.code, *capsys.readouterr()
    return 0, *capsys.readouterr()


def command_json(*arguments):
    out = io.StringIO()
    call_command(*map(str, arguments), "--json", stdout=out, stderr=io.StringIO())
    return json.loads(out.getvalue())


def figures(report, keys=(*HEADLINE, "ac1", "kappa", "levels", "labels")):
    """Rounded, since sums in another order differ in their last digits."""
    chosen = json.dumps({key: report[key] for key in keys})
    return json.loads(chosen, parse_float=lambda text: round(float(text), 9))
