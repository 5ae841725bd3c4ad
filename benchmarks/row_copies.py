"""Making a small project large, by copying its items and all that hangs on them in the database.

The project must be the newest one, so that the ids of its copies are free.
"""

from typing import Any

from django.core.management.color import no_style
from django.db import connection, transaction
from django.db.models import F, Min, Model, QuerySet

from annotation.db import sql
from annotation.models import Answer, Assignment, Item, Project, Revision, Value
from annotation.models.answers import ModelLabel, Suggestion
from classifier.models import Prediction, Reply, Run, TrainingExample
from goldstandard.models import Decision, Proposal, ReleaseRow, Ruling


def _numbered(column: str) -> str:
    return f"t.\"{column}\" || ' (' || copy || ')'"


def _after_the_last(column: str, *, owner: str, table: str, count: str) -> str:
    return f't."{column}" + copy * (SELECT "{count}" FROM {table} WHERE id = t.{owner})'


# SQL for the columns in which a copy differs from its original `t`, besides ids.
_OWN: dict[tuple[str, str], str] = {
    ("document", "name"): _numbered("name"),
    ("item", "key"): _numbered("key"),
    ("item", "rank"): 't."rank" + copy * 1048576',
    ("value", "digest"): "t.digest + copy",
    ("releaserow", "key"): _numbered("key"),
    ("releaserow", "number"): _after_the_last(
        "number", owner="release_id", table="goldstandard_release", count="count"
    ),
    ("trainingexample", "position"): _after_the_last(
        "position", owner="predictor_id", table="classifier_predictor", count="example_count"
    ),
}
_OWN_TEXT = {("item", "text"): _numbered("text"), ("item", "fingerprint"): "t.fingerprint + copy"}


def multiply(project: Project, times: int, *, same_texts: bool = False) -> None:
    """Leave the project with `times` as many items, answers, decisions and predictions."""
    if times == 1:
        return
    originals = _originals(project)
    # How far apart the ids of a row's copies are, for each table that has rows to copy.
    strides = {
        model: model._default_manager.latest("id").pk - first + 1
        for model, rows in originals.items()
        if (first := rows.aggregate(first=Min("id"))["first"])
    }
    own = _OWN if same_texts else _OWN | _OWN_TEXT
    value_ids = ", ".join(map(str, originals[Value].values_list("id", flat=True)))

    def copied(model: type[Model], field: Any) -> str:
        column, target = f't."{field.column}"', model if field.primary_key else field.related_model
        if target not in strides:
            return own.get((str(model._meta.model_name), field.name), column)
        moved = f"{column} + copy * {strides[target]}"
        if target is Value:
            return f"CASE WHEN {column} IN ({value_ids}) THEN {moved} ELSE {column} END"
        return moved

    with transaction.atomic():
        if connection.vendor == "postgresql":
            # Checking each foreign key would take longer than all the rest.
            sql.execute("SET LOCAL session_replication_role = replica")
        for model in strides:
            fields = model._meta.concrete_fields
            names = ", ".join(f'"{field.column}"' for field in fields)
            sql.execute(
                "WITH RECURSIVE copies (copy) AS (SELECT CAST(1 AS BIGINT) "
                f"UNION ALL SELECT copy + 1 FROM copies WHERE copy + 1 < {times}), "
                f"t AS MATERIALIZED (SELECT * FROM {model._meta.db_table} "
                f"WHERE id IN ({_as_sql(originals[model])}) ORDER BY id) "
                f"INSERT INTO {model._meta.db_table} ({names}) "
                f"SELECT {', '.join(copied(model, field) for field in fields)} "
                "FROM copies CROSS JOIN t ORDER BY copy, t.id"
            )
        for statement in connection.ops.sequence_reset_sql(no_style(), [*strides]):
            sql.execute(statement)
        _multiply_counts(project, times)


def _originals(project: Project) -> dict[type[Model], QuerySet[Any]]:
    """Return the rows to copy. Of values, those are the notes and passages, which few share."""
    of_items = (Decision, Proposal, TrainingExample, Prediction, Suggestion, ModelLabel)
    free_form = [one.id for one in project.codebook.questions if one.kind in ("text", "passages")]
    # A row comes before those that refer to it, or SQLite would search for them at each insert.
    found: list[QuerySet[Any]] = [
        project.values.filter(question__in=free_form or [0]),
        *(project.documents.all(), project.stored_items.all(), project.golds.all()),
        Assignment.objects.filter(item__project=project),
        *(model.objects.filter(assignment__item__project=project) for model in (Answer, Revision)),
        *(model._default_manager.filter(item__project=project) for model in of_items),
        Ruling.objects.filter(decision__project=project),
        Reply.objects.filter(prompt__project=project),
        ReleaseRow.objects.filter(release__project=project),
    ]
    return {rows.model: rows for rows in found}


def _as_sql(rows: QuerySet[Any]) -> str:
    """Return a query for the rows' ids. Its parameters are all numbers."""
    return str(rows.values("id").query)


def _multiply_counts(project: Project, times: int) -> None:
    counters: list[tuple[QuerySet[Any], tuple[str, ...]]] = [
        (Project.objects.filter(pk=project.pk), ("item_count",)),
        (project.members.all(), ("answered",)),
        (project.predictors.all(), ("example_count", "prediction_count")),
        (project.releases.all(), ("count",)),
        (project.batches.all(), ("ties", "accepted")),
        (Run.objects.filter(prompt__project=project), ("total", "answered", "failed")),
    ]
    for rows, names in counters:
        rows.update(**{name: F(name) * times for name in names})
    for batch in project.batches.all():
        batch.histogram = [count * times for count in batch.histogram]
        batch.save(update_fields=["histogram"])
    Project.objects.filter(pk=project.pk).update(last_item_id=Item.objects.latest("id").pk)
    project.refresh_from_db()
