"""The items that people have coded, split into a tuning part and a sealed validation part.

A text gets its part once, and its copies share it. One that has been coded since the last
`deal` counts as sealed until it has a part, so nothing is shown too early.
"""

from collections import defaultdict

from django.db.models import Exists, OuterRef, Q, QuerySet

from annotation.db import sql
from annotation.db.locks import locked
from annotation.items.blind import fingerprint
from annotation.items.chances import draw
from annotation.models import Assignment, Gold, Item, Job, Project
from classifier.models import Prediction, Run, SplitText, Task
from classifier.tasks.corpus_figures import Json, compute_waiting, read_figures
from classifier.training.examples import BATCH, every_item

TUNING_SHARE = 1 / 3
# Nobody reads more errors than these give, and each new version is paid for on all of them.
MAX_TUNING_TEXTS = 500
# With fewer documents than this, whole ones cannot be shared out evenly.
MIN_DOCUMENTS = 10

_BY_HAND = (Item.State.DECIDED, Item.State.IMPORTED)
_SET_ASIDE = Assignment.objects.filter(
    item=OuterRef("pk"), kind=Assignment.Kind.ASIDE, status=Assignment.Status.ANSWERED
)
# True of an item that has an answer, or gold that a person decided or loaded. It stays true while
# the item is coded again or its answers are set aside, which would otherwise lift the seal.
IS_CODED = Q(labelled_at__isnull=False) & (
    Q(answer_count__gt=0)
    | Q(round__gt=0)
    | Q(Exists(Gold.objects.filter(item=OuterRef("pk"), state__in=_BY_HAND)))
    | Q(Exists(_SET_ASIDE))
)


def in_tuning(project: Project, *, item: str = "") -> Q:
    """Select the items whose text is in the tuning part.

    `item` names the column that leads to an item, unless the rows are items themselves.
    """
    tuning = project.split_texts.filter(sealed=False).values("fingerprint")
    return Q((f"{_fingerprint_of(item)}__in", tuning))


def in_sealed(project: Project, *, item: str = "") -> Q:
    """Select the items whose text has been coded and is not in the tuning part."""
    copies = project.stored_items.filter(IS_CODED, fingerprint=OuterRef(_fingerprint_of(item)))
    return Q(Exists(copies)) & ~in_tuning(project, item=item)


def items_of(project: Project, part: str) -> QuerySet[Item]:
    """Select the items that a run on this part is about."""
    if part == Run.Part.ALL:
        return every_item(project)
    if part == Run.Part.TUNING:
        return project.items.filter(IS_CODED, in_tuning(project))
    return every_item(project).filter(IS_CODED, ~in_tuning(project))


def may_have_coded(project: Project) -> bool:
    """Return False if it is plain, without a pass over the items, that none has been coded."""
    answered = Assignment.objects.filter(
        member__in=project.members.all(), status=Assignment.Status.ANSWERED
    )
    signs = (answered, project.golds.filter(state__in=_BY_HAND), project.rounds.all())
    return any(rows.exists() for rows in signs)


def latest_parts(project: Project) -> dict[str, int] | None:
    """Deal, and return how many coded items the `tuning` and the `validation` part have.

    In a large project a worker does both. Until it first has, this returns None.
    """
    return read_figures(project, Task.Kind.LLM_PARTS, _deal_and_count, {}).result


def parts_job(job: Job) -> None:
    compute_waiting(job, _deal_and_count)


def _deal_and_count(project: Project, _: Json) -> Json:
    deal(project)
    return count_parts(project)


def count_parts(project: Project) -> dict[str, int]:
    return {part: items_of(project, part).count() for part in ("tuning", "validation")}


def deal(project: Project) -> None:
    """Give a part to each text that has been coded and has none. The codebook's examples tune."""
    known = project.split_texts.values("fingerprint")
    coded = every_item(project).filter(IS_CODED)
    if not coded.exclude(fingerprint__in=known).exists():
        return
    parts = dict(project.split_texts.values_list("fingerprint", "sealed"))
    shown = coded.filter(public=True, training=False).values_list("fingerprint", flat=True)
    examples = {*shown, *(fingerprint(project, text) for text in _codebook_examples(project))}
    new = _new_parts(project, list(coded.values_list("fingerprint", "document")), parts, examples)
    _store(project, new)


def _codebook_examples(project: Project) -> list[str]:
    nodes = (node for question in project.codebook.in_use for _, node in question.walk())
    return [example for node in nodes for example in node.examples]


def _new_parts(
    project: Project,
    coded: list[tuple[int, int | None]],
    parts: dict[int, bool],
    examples: set[int],
) -> dict[int, bool]:
    """Return whether each new text is sealed, given the coded (text, document) pairs.

    Documents, or texts without one, go in a seeded order to the part that is further behind.
    """
    by_document = len({document for _, document in coded if document}) >= MIN_DOCUMENTS
    units: dict[str, set[int]] = defaultdict(set)
    for text, document in coded:
        units[f"document {document}" if by_document and document else f"text {text}"].add(text)
    texts = {text for text, _ in coded}
    new = dict.fromkeys(examples & texts - parts.keys(), False)
    dealt = {text: parts[text] for text in texts & parts.keys()} | new
    tuning = sum(not sealed for sealed in dealt.values())
    wanted = min(TUNING_SHARE * len(texts), MAX_TUNING_TEXTS)
    for unit in sorted(units.values(), key=lambda unit: draw(project.seed, f"split {min(unit)}")):
        waiting = unit - dealt.keys()
        # A document that was begun earlier stays where most of it is.
        earlier = [parts[text] for text in unit & parts.keys()]
        sealed = 2 * sum(earlier) >= len(earlier) if earlier else tuning + len(waiting) / 2 > wanted
        tuning += 0 if sealed else len(waiting)
        new |= dict.fromkeys(waiting, sealed)
        dealt |= dict.fromkeys(waiting, sealed)
    return new


def _store(project: Project, parts: dict[int, bool]) -> None:
    """Store the parts of the texts that have none, and drop the reasons on those now sealed."""
    models = list(project.predictors.filter(is_language_model=True).values_list("id", flat=True))
    for batch in sql.batches(parts.items(), BATCH):
        with locked(project):
            sql.execute_many(
                f"INSERT INTO {SplitText._meta.db_table} (project_id, fingerprint, sealed) "
                "VALUES (%s, %s, %s) ON CONFLICT DO NOTHING",
                [(project.pk, *part) for part in batch],
            )
            if models and (sealed := [text for text, is_sealed in batch if is_sealed]):
                items = project.stored_items.filter(fingerprint__in=sql.listed(sealed))
                Prediction.objects.filter(predictor__in=models, item__in=items).update(reason="")


def _fingerprint_of(item: str) -> str:
    return f"{item}__fingerprint" if item else "fingerprint"
