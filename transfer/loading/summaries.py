"""What a load did, in words."""

from typing import Any

from annotation.words import counted

COUNTS = {
    "items": "New items.",
    "items_known": "Items that the project has already.",
    "metadata": "Items that the project has, and whose metadata changes.",
    "duplicates": "New items with the text and target of another new item.",
    "documents": "Documents that gain items.",
    "answers": "New answers.",
    "answers_known": "Answers that the project has already.",
    "answers_replaced": "Answers that become their annotator's latest.",
    "skips": "Skips.",
    "gold": "Items that gain gold.",
    "gold_known": "Items that have this gold already.",
    "gold_replaced": "Items whose gold changes.",
    "decisions_kept": "Items that keep a curator's different decision.",
    "passages": "Passages in the answers, gold and predictions that are new or changed.",
    "predictions": "Predictions of outside models.",
    "predictions_known": "Predictions that the project has already.",
    "model_labels": "Accepted labels of a model, from an analysis file. They are not gold.",
    "model_labels_known": "Such labels for items that have one already.",
    "annotator_count": "Annotators named.",
}
_STORED = {
    "items": "item",
    "answers": "answer",
    "answers_replaced": "changed answer",
    "skips": "skip",
    "gold": "gold label",
    "gold_replaced": "changed gold label",
    "predictions": "prediction",
    "model_labels": "model label",
    "passages": "passage",
}
_KNOWN = {
    "items_known": "item",
    "answers_known": "answer",
    "gold_known": "gold label",
    "predictions_known": "prediction",
    "model_labels_known": "model label",
}


def stored(summary: dict[str, Any]) -> str:
    parts = _counted(summary, _STORED)
    if items := summary.get("metadata"):
        parts.append(f"new metadata for {counted(items, 'item')}")
    return _listed(parts)


def outcome(summary: dict[str, Any]) -> str:
    new, known = stored(summary), _listed(_counted(summary, _KNOWN))
    sentences = [f"Loaded {new}." if new else "Nothing new to load."]
    if known:
        sentences.append(f"Already in the project, so not added again: {known}.")
    if kept := _listed(_counted(summary, {"decisions_kept": "curator's decision"})):
        sentences.append(f"Kept {kept} against the file; --replace overrules them.")
    return " ".join(sentences)


def _counted(summary: dict[str, Any], nouns: dict[str, str]) -> list[str]:
    return [counted(summary[key], noun) for key, noun in nouns.items() if summary.get(key)]


def _listed(parts: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))
