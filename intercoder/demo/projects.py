"""The example projects, worked on through the product's own functions."""

import csv
import random
from collections import defaultdict
from datetime import date, timedelta
from pathlib import Path

from django.db import transaction
from django.db.models import F

from annotation.accounts.users import account_named
from annotation.answers.gold import set_by_hand
from annotation.answers.saves import save_answer
from annotation.codebook import SEPARATOR
from annotation.codebook.spec import builtin_codebook
from annotation.db.locks import locked
from annotation.items.additions import NewItem, add_items
from annotation.models import Assignment, Item, Member, Project, Revision, Role, User
from annotation.onboarding.setup import add_training_items
from annotation.rounds.recoding import code_again
from annotation.work.hands import next_items
from annotation.work.holds import release
from annotation.work.own_work import set_flag
from annotation.work.payloads import Served
from classifier.raters.outside import store_named_labels
from classifier.training.new_version import train_project
from goldstandard.bulk import steps
from goldstandard.decisions.outcomes import decide
from goldstandard.feedback import own_feedback
from goldstandard.models import Batch, Decision
from goldstandard.releases.freeze import create_release
from intercoder.demo.news import create_news
from intercoder.demo.setup import ERROR_RATES, join, start_example
from intercoder.demo.simulation import SimulatedAnnotator
from intercoder.demo.wire import routine_headlines

NAMES = {"values": "Values in public hearings", "headlines": "Company headlines"}
NOTES = {
    "slip": "",
    "gap": "The definitions overlap here. Go by what the text is mainly about.",
    "ambiguous": "Either reading can be defended.",
}
OBJECTION = "I read the definition the other way. Could you look again?"
FLAG = "I was torn between two labels here."
BLIND_SHARES = {"values": 0.5, "headlines": 0.25}
CODED_AGAIN = {"values": "Power", "headlines": "Sales"}
WEEKS, TRAINING_ITEMS = 4, 6
# The other routine headlines come with gold, as if from an earlier study.
ROUTINE_TO_CODE = 60


@transaction.atomic
def create_demo() -> None:
    User.objects.filter(pk=account_named("admin").pk).update(is_superuser=True)
    # The times of checks and repeats come from the shared generator.
    random.seed(1)
    for scheme in NAMES:
        _Example(scheme).work()
    create_news()
    random.seed()


class _Example:
    def __init__(self, scheme: str) -> None:
        self.draw = random.Random(scheme)
        settings = {"blind_share": BLIND_SHARES[scheme], "check_every": 12, "repeat_every": 12}
        self.project = start_example(scheme, NAMES[scheme], builtin_codebook(scheme), **settings)
        with (Path(__file__).parent / f"{scheme}.csv").open(encoding="utf-8", newline="") as file:
            rows = list(csv.DictReader(file))
        self.rows: dict[str, dict[str, str]] = {}
        self.answers_a_week = round(0.95 * 2 * len(rows) / WEEKS)
        if scheme == "headlines":
            routine = routine_headlines(sorted({row["target"] for row in rows}), self.draw)
            self._add_with_gold(routine[ROUTINE_TO_CODE:])
            rows += routine[:ROUTINE_TO_CODE]
        self._add(rows)
        self.admin = join(self.project, "admin", Role.ADMIN)
        self.curator = join(self.project, "curator", Role.CURATOR)
        self.annotators = [join(self.project, name, Role.ANNOTATOR) for name in ERROR_RATES]

    def work(self) -> None:
        for week in range(WEEKS):
            if week == WEEKS - 1:
                train_project(self.project)
                code_again(
                    self.project, label=CODED_AGAIN[self.project.slug], name="", by=self.admin
                )
            self._annotate(self.draw.choices(self.annotators, k=self.answers_a_week))
            if week < WEEKS - 1:
                self._curate(with_example=week == 0)
                create_release(self.curator, name=f"Week {week + 1}")
            if week == 0:
                self._train_annotators()
            _move_back_a_week(self.project)
        release(self.project)
        # The visitor is spared both the checks and the page of what changed in the codebook.
        Project.objects.filter(pk=self.project.pk).update(check_every=0, repeat_every=0)
        self.project.members.update(seen_version=self.project.version)
        self._leave_work_for_the_curator()
        self._load_an_outside_model()

    def _add(self, rows: list[dict[str, str]]) -> None:
        keyed = {str(key): row for key, row in enumerate(rows, len(self.rows) + 1)}
        add_items(self.project, [_item(key, row) for key, row in keyed.items()])
        self.rows |= keyed

    def _add_with_gold(self, rows: list[dict[str, str]]) -> None:
        self._add(rows)
        question, by_label = self.project.codebook.question(), defaultdict(list)
        for id, key in self.project.items.values_list("id", "key"):
            by_label[question.answer(self._intended(key))].append(id)
        with locked(self.project):
            for labels, ids in by_label.items():
                set_by_hand(self.project, ids, {question.id: labels}, state=Item.State.IMPORTED)

    def _intended(self, key: str) -> list[str]:
        question = self.project.codebook.question()
        return question.names(question.answer(self.rows[key]["label"].split(SEPARATOR)))

    def _annotate(self, turns: list[Member]) -> None:
        # A save hands over the next item.
        hands: dict[Member, list[Served]] = {}
        for member in turns:
            simulated = SimulatedAnnotator(
                self.project.codebook.question(), ERROR_RATES[member.name], self.draw
            )
            for served in hands.get(member) or next_items(member):
                item, suggestion = served["item"], served["suggestion"]
                labels = simulated.answer(self._intended(item["key"]))
                if suggestion and suggestion["labels"] and self.draw.random() < 0.2:
                    labels = suggestion["labels"]
                seconds = round(self.draw.uniform(3, 14), 1)
                saved = save_answer(member, item_id=item["id"], labels=labels, seconds=seconds)
                hands[member] = saved.hand

    def _train_annotators(self) -> None:
        add_training_items(self.admin, count=TRAINING_ITEMS)
        self._annotate(self.annotators * (TRAINING_ITEMS + 1))

    def _load_an_outside_model(self) -> None:
        model = SimulatedAnnotator(self.project.codebook.question(), 0.2, self.draw)
        rows = [
            (id, model.answer(self._intended(key)), round(self.draw.uniform(0.5, 1), 2))
            for id, key in self.project.items.order_by("id").values_list("id", "key")
        ]
        store_named_labels(self.admin, model.question, "Simulated outside model", rows)

    def _leave_work_for_the_curator(self) -> None:
        for member in self.annotators[1:]:
            for differing in own_feedback.differences(member)[:1]:
                own_feedback.object_to(member, item_id=differing.item_id, note=OBJECTION)
            own = member.assignments.filter(kind="work", status="answered", item__state="disputed")
            for disputed in own.filter(item__flagged=False)[:1]:
                set_flag(member, item_id=disputed.item_id, flagged=True, comment=FLAG)
        steps.propose(self.curator, method=Batch.Method.DAWID_SKENE)

    def _curate(self, *, with_example: bool) -> None:
        disputes = list(self.project.items.filter(state=Item.State.DISPUTED).order_by("id"))
        if with_example:
            item = disputes.pop()
            labels = self._intended(item.key)
            decide(self.curator, item_id=item.pk, labels=labels, outcome=Decision.Outcome.EXAMPLE)
        for item in disputes:
            if self.draw.random() < 0.5:
                reason = self.draw.choice(list(NOTES))
                labels = self._intended(item.key)
                decide(
                    self.curator, item_id=item.pk, labels=labels, reason=reason, note=NOTES[reason]
                )


def _item(key: str, row: dict[str, str]) -> NewItem:
    published = date.fromisoformat(row["date"]) if "date" in row else None
    return NewItem(key, row["text"], row.get("target", ""), row.get("document", ""), published)


def _move_back_a_week(project: Project) -> None:
    """Gives the charts over time something to show."""
    week = timedelta(weeks=1)
    Assignment.objects.filter(member__project=project).update(
        answered_at=F("answered_at") - week, changed_at=F("changed_at") - week
    )
    Revision.objects.filter(member__project=project).update(created_at=F("created_at") - week)
