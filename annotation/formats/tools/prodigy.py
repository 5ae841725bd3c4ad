"""Prodigy: `db-out`, from the choice, the accept/reject or a manual span interface."""

import zlib
from collections import Counter, defaultdict

from annotation.codebook.question_spec import MAX_NODES
from annotation.formats import headers, limits
from annotation.formats.files.records import Record, Records, cell
from annotation.formats.tools.export import Export

NAME = "Prodigy"
_ITEM = "_item"
_SPAN_VIEWS = ("ner_manual", "spans_manual", "pos_manual", "relations")
_SUBJECTS = ("aspect", "question")


def recognises(keys: set[str]) -> bool:
    return {"_input_hash", "answer"} <= keys


def whole_tasks(export: Export, records: Records) -> Records:
    """The lines, each with the item that it is about, and without answers that are only a part.

    A text's yes-or-no lines make one answer, so one that is ignored or missing leaves it unknown.
    Several tasks of another kind on one text, such as one for each target, are an item each.
    """
    hashes: dict[tuple[str, str], set[str]] = defaultdict(set)
    for record in (r for _, r in records if not _is_yes_or_no(r) and not _marks_spans(r)):
        hashes[_text(record), _annotator(record)].add(cell(record.get("_task_hash")))
    # A task's hash also changes with the options offered, so it counts only where one person
    # was given a text under two.
    asked_twice = {text for (text, _), own in hashes.items() if len(own) > 1}
    tasks = [
        cell(record.get("_task_hash")) if _text(record) in asked_twice else _subject(record)
        for _, record in records
    ]
    distinct = {(_text(record), task) for (_, record), task in zip(records, tasks, strict=True)}
    counts = Counter(text for text, _ in distinct)
    keyed = [
        (row, record | {_ITEM: _text(record) + f"-{task}" * (counts[_text(record)] > 1)})
        for (row, record), task in zip(records, tasks, strict=True)
    ]
    asked: dict[str, set[str]] = defaultdict(set)
    answered: dict[tuple[str, str], set[str]] = defaultdict(set)
    for record in (record for _, record in keyed if _is_yes_or_no(record)):
        asked[record[_ITEM]].add(cell(record["label"]))
        if record.get("answer") in ("accept", "reject"):
            answered[record[_ITEM], _annotator(record)].add(cell(record["label"]))
    for record in (record for _, record in keyed if _is_yes_or_no(record)):
        if answered[record[_ITEM], _annotator(record)] != asked[record[_ITEM]]:
            record["answer"] = "ignore"
    return keyed


def _is_yes_or_no(record: Record) -> bool:
    is_other = "accept" in record or "options" in record or _marks_spans(record)
    return "label" in record and not is_other


def _marks_spans(record: Record) -> bool:
    """Whether the person drew the spans. Other interfaces show spans that nobody can change."""
    view = record.get("view_id" if record.get("_view_id") == "review" else "_view_id")
    if view in ("blocks", None):
        return "tokens" in record and "label" not in record
    return view in _SPAN_VIEWS


def _subject(record: Record) -> str:
    """A hash of what in the text is asked about, such as a company."""
    meta = record.get("meta")
    about = {**(meta if isinstance(meta, dict) else {}), **record}
    subjects = [
        about[key] for key in about if key in _SUBJECTS or headers.matching("target", [key])
    ]
    return str(zlib.crc32(cell(subjects).encode(errors="replace")))


def _text(record: Record) -> str:
    return cell(record.get("_input_hash"))


def _annotator(record: Record) -> str:
    return cell(record.get("_annotator_id") or record.get("_session_id"))


def _answers(export: Export, record: Record) -> Record:
    chosen = {"label": record.get("accept") or None}
    if not _marks_spans(record):
        if record.get("spans") and "options" not in record:
            export.left_out["spans that were only accepted, and not marked by hand"] += 1
        return chosen
    if relations := record.get("relations"):
        export.left_out["relations"] += len(relations)
    spans = export.passages(
        [
            {key: span.get(key) for key in ("start", "end", "label", "text")}
            for span in record.get("spans") or []
        ]
    )
    has_choice = spans is None or "options" in record or "accept" in record
    return (chosen if has_choice else {}) | ({} if spans is None else {"spans": spans or "[]"})


def read(export: Export, record: Record) -> None:
    fields = {**(record.get("meta") or {}), **{k: record[k] for k in ("text",) if k in record}}
    item = export.item(record[_ITEM] or record["_input_hash"], fields)
    annotator = _annotator(record)
    decision = record.get("answer")
    if _is_yes_or_no(record) and decision in ("accept", "reject"):
        # Each line asks whether one label applies, so a rejection is an answer too.
        labels = export.answers_of(item, annotator).setdefault("label", [])
        label = cell(record["label"])
        if label in labels:
            labels.remove(label)
        labels += [label] * (decision == "accept")
        limits.check_limit(export.name, len(labels), MAX_NODES, "different labels")
    elif decision == "accept":
        answers = _answers(export, record)
        if export.has_answer(item, annotator) and answers.keys().isdisjoint(
            earlier := export.answers_of(item, annotator)
        ):
            # Spans in one pass, and a choice in another.
            earlier.update(answers)
        else:
            export.answer(item, annotator, answers, record.get("_timestamp") or 0)
    elif decision == "reject":
        export.left_out["rejected"] += 1
    else:
        export.skip(item, annotator)
