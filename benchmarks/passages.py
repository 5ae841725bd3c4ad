"""Agreement on passages by simulated annotators: its time, and how often its intervals hold.

python -m benchmarks.passages [--parts speed project coverage] [--passages 1000000] [--runs 1000]
"""

import argparse
import time
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import orjson

from annotation.codebook.question_spec import question_from_spec
from benchmarks.timing import installation, stopwatch
from reliability.report.build import build_report
from reliability.report.ledger import Ledger
from reliability.stats import Answers, Figure
from reliability.stats.passages.marks import Marks
from reliability.stats.passages.study import PassageStudy

# Each passage of a text has a stretch of this many characters to itself.
SLOT = 100
SIZES = (10, 20, 50, 200)
# The true value of a figure is taken to be its value on this many texts.
POPULATION = 200_000


class Design(NamedTuple):
    name: str
    readers: int = 3
    team: int = 12
    labels: int = 6
    per_text: int = 10
    # The chance that a reader misses a passage, moves its ends, or mistakes its label.
    slip: float = 0.15
    # The chance that they give it a second label.
    doubled: float = 0


TIMED = (
    Design("2 readers", readers=2, team=2),
    Design("3 of 12 readers"),
    Design("3 of 12 readers, overlapping labels", doubled=0.1),
    Design("3 of 12 readers, 81 labels, short texts", labels=81, per_text=3),
    Design("30 readers, long texts", readers=30, team=30, per_text=100),
)
SAMPLED = (
    Design("careful", readers=2, slip=0.05),
    Design("careless, overlapping labels", per_text=3, slip=0.3, doubled=0.1),
)


def simulate(design: Design, texts: int, random: np.random.Generator) -> Callable[[], PassageStudy]:
    """Return a function that makes the study. Texts differ in length and in how hard they are."""
    counts = random.geometric(1 / (design.per_text + 1), texts) - 1
    text = np.repeat(np.arange(texts), counts)
    slot = np.arange(text.size) - np.repeat(np.cumsum(counts) - counts, counts)
    shares = 1 / np.arange(1, design.labels + 1) ** 1.5
    shape = text.size, design.readers

    def slips() -> Any:
        return random.random(shape) < hardness[:, None]

    def labels(size: tuple[int, int]) -> Any:
        return random.choice(design.labels, size, p=shares / shares.sum())

    hardness = design.slip * random.uniform(0, 2, texts)[text]
    start = (slot * SLOT + 20)[:, None] + slips() * random.integers(-15, 5, shape)
    end = (slot * SLOT + random.integers(30, 80, text.size))[:, None]
    end = end + slips() * random.integers(-4, 15, shape)
    owner = text[:, None] * design.readers + np.arange(design.readers)
    first, kept = np.where(slips(), labels(shape), labels((text.size, 1))), ~slips()
    again = kept & (random.random(shape) < design.doubled)
    owner, start, end = (np.concatenate([one[kept], one[again]]) for one in (owner, start, end))
    label = np.concatenate([first[kept], labels(shape)[again]])
    item, seat = np.divmod(np.arange(texts * design.readers), design.readers)
    rater = (random.integers(design.team, size=texts)[item] + seat) % design.team
    names = [f"Annotator {n:02}" for n in range(design.team)]
    answers = Answers(item, rater, np.arange(item.size), range(item.size), names)
    question = question_from_spec(_question_spec(design))
    length = (counts + 1) * SLOT
    return lambda: PassageStudy(
        question, answers, Marks.of(owner, start, end, label, item.size), length
    )


def _question_spec(design: Design) -> dict[str, Any]:
    return {"kind": "passages", "labels": [f"Label {n}" for n in range(design.labels)]}


def _texts_for(design: Design, passages: int) -> int:
    """Return how many texts hold a little over so many passages."""
    return round(1.04 * passages / (design.per_text * design.readers * (1 - design.slip)))


def figures(study: PassageStudy) -> dict[str, Figure]:
    """Return the overall figures, and those of each label."""
    found = {"uα": study.alpha(), "any label": study.estimates.alpha_any_label().figure()}
    found |= {"exact F1": study.f1(exact=True), "overlapping F1": study.f1(exact=False)}
    for label, each in study.estimates.by_label():
        found |= {f"{name} {label}": estimate.figure() for name, estimate in each.items()}
    return found


def time_figures(passages: int) -> None:
    print(
        "| Design | Passages | All figures with intervals | The whole report |\n|---|---|---|---|"
    )
    for design in TIMED:
        make = simulate(design, _texts_for(design, passages), np.random.default_rng(0))
        seconds = []
        for work in (figures, lambda study: build_report(Ledger(study), title="")):
            began = time.process_time()
            work(study := make())
            seconds.append(f"{time.process_time() - began:.1f} s")
        print(f"| {design.name} | {len(study.marks):,} | {' | '.join(seconds)} |", flush=True)


def store(study: PassageStudy, project: Any) -> None:
    """Write a study of two readers straight into a project. The first one's answers are gold."""
    from django.utils import timezone

    from annotation.answers.values import digest
    from annotation.items.additions import NewItem, add_items
    from annotation.models import Answer, Assignment, Gold, Member, Value

    texts = (f"{n}".ljust(size, "x") for n, size in enumerate(study.length))
    add_items(
        project, [NewItem(str(n), t, metadata={"desk": str(n % 5)}) for n, t in enumerate(texts)]
    )
    items = list(project.items.order_by("id").values_list("id", flat=True))
    people = [Member.objects.create(project=project, name=name) for name in study.answers.raters]
    marks, ids = study.marks, np.array([one.id for one in project.codebook.questions[0].labels])
    rows = np.column_stack([marks.start, marks.end, ids[marks.label]])
    keys = [
        orjson.dumps(own.tolist()).decode() for own in np.split(rows, np.cumsum(marks.sizes)[:-1])
    ]
    new = (Value(project=project, key=key, digest=digest(1, key)) for key in set(keys))
    values, now = {one.key: one for one in Value.objects.bulk_create(new)}, timezone.now()
    given = Assignment.objects.bulk_create(
        Assignment(item_id=items[item], member=people[rater], status="answered", answered_at=now)
        for item, rater in zip(study.answers.item, study.answers.rater, strict=True)
    )
    Answer.objects.bulk_create(
        Answer(assignment=one, value=values[key], measured=values[key])
        for one, key in zip(given, keys, strict=True)
    )
    Gold.objects.bulk_create(
        Gold(project=project, item_id=id, state="imported", value=values[key])
        for id, key in zip(items, keys[::2], strict=True)
    )
    project.items.update(state="imported", vacancies=0, labelled_at=now)


def time_project(passages: int) -> None:
    """Time a project's report from the database, and the reading of one label's passages."""
    from django.db import transaction
    from django.test import Client

    from annotation.accounts.users import account_named
    from annotation.codebook.spec import from_spec
    from annotation.projects.lifecycle import create_project
    from reliability.project.figures import project_report

    design = TIMED[0]
    study = simulate(design, _texts_for(design, passages), np.random.default_rng(0))()
    codebook = from_spec({"questions": [{"name": "marked", **_question_spec(design)}]})
    project = create_project(slug="timed", codebook=codebook, admin=(user := account_named("kim")))
    with transaction.atomic():
        store(study, project)
    client = Client(SERVER_NAME="localhost")
    client.force_login(user)
    person = project.members.get(name="Annotator 00").pk
    address = "/projects/timed/passages{}?label=Label+1&{}".format
    tasks: dict[str, Callable[[], Any]] = {
        "The report": lambda: project_report(project),
        "A label's gold passages": lambda: client.get(address("/", "")),
        "One person's, page 500": lambda: client.get(address("/", f"annotator={person}&page=500")),
        "By metadata": lambda: client.get(address("/", "meta_key=desk&meta_value=1")),
        "Their download": lambda: client.get(address(".csv", "")).getvalue(),
    }
    print(f"A project with {len(study.marks):,} passages in {study.length.size:,} texts")
    # The first request loads the pages' code.
    client.get(address("/", "q=none"))
    for title, task in tasks.items():
        with stopwatch() as cost:
            reply = task()
        assert getattr(reply, "status_code", 200) == 200
        print(f"{title}: {cost.cpu:.2f} s", flush=True)


def count_coverage(runs: int) -> None:
    rare = f"alpha {Design('').labels - 1}"
    shown = ["uα", "any label", "exact F1", "overlapping F1", "alpha 0", rare]
    print("| Design | Texts |", *(f"{name} |" for name in shown[:4]), "Commonest label | Rarest |")
    for design in SAMPLED:
        random = np.random.default_rng(0)
        truth = figures(simulate(design, POPULATION, random)())
        for texts in SIZES:
            drawn = [figures(simulate(design, texts, random)()) for _ in range(runs)]
            cells = [_coverage([one.get(name) for one in drawn], truth[name]) for name in shown]
            print(f"| {design.name} | {texts} | {' | '.join(cells)} |", flush=True)


def _coverage(drawn: list[Figure | None], truth: Figure) -> str:
    """Say how many of the intervals hold the truth, and how many runs had one if not nearly all."""
    ends = np.array([(one.low, one.high) for one in drawn if one and not one.reason]).reshape(-1, 2)
    held = ((ends[:, 0] <= truth.value) & (truth.value <= ends[:, 1])).sum() / max(len(ends), 1)
    given = len(ends) / len(drawn)
    return f"{held:.0%}" + f" of {given:.0%}" * (given < 0.95) if len(ends) else "none"


def main() -> None:
    parts = ["speed", "project", "coverage"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=parts, default=parts)
    parser.add_argument("--passages", type=int, default=1_000_000)
    parser.add_argument("--runs", type=int, default=1_000)
    options = parser.parse_args()
    if "speed" in options.parts:
        time_figures(options.passages)
    if "project" in options.parts:
        with installation():
            time_project(options.passages)
    if "coverage" in options.parts:
        count_coverage(options.runs)


if __name__ == "__main__":
    main()
