"""From the evidence on a model to one verdict, with what a reader must know beside it."""

from argparse import ArgumentParser
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from annotation.codebook.instructions import describe_revision
from annotation.errors import InputError
from annotation.formats.headers import listing
from annotation.words import counted
from reliability.report import Json
from reliability.report.words import number
from reliability.stats.alt_test import DEFAULT_EPSILON, MIN_ITEMS, Duel, Outcome, alt_test
from reliability.trust import methods

MAX_EPSILON = 0.5
EPSILON_HELP = (
    "by how much an annotator may lead a model that replaces them: "
    "0.2 for experts, 0.15 for trained coders (the default), 0.1 for crowds"
)
STATUS_WORDS = {"passes": "passes", "fails": "does not pass", "withheld": "no verdict"}
# Krippendorff's lines, for the annotators and for a model's repeated runs.
_TENTATIVE, _RELIABLE = 0.667, 0.8
_FEW_GAPS = 0.1
_TOO_FEW = (
    f"No annotator has {MIN_ITEMS} items that someone else answered and the model labelled too."
)


@dataclass(frozen=True)
class Candidate:
    """A model, and what is known of how it was tested."""

    name: str
    # "built-in", "loaded" or "language model".
    kind: str
    basis: str
    evidence: Json
    # By annotator's name, as `weigh_model` gives them.
    duels: Mapping[str, Json]
    # For a language model: its prompt and settings, and how many versions the sealed part scored.
    language_model: Json | None = None


def add_epsilon_argument(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--epsilon", type=float, default=DEFAULT_EPSILON, metavar="X", help=EPSILON_HELP
    )


def check_epsilon(epsilon: float) -> None:
    if not 0 <= epsilon <= MAX_EPSILON:
        raise InputError(f"Epsilon must be from 0 to {MAX_EPSILON}, such as 0.15.", field="epsilon")


def assess(candidate: Candidate, epsilon: float) -> Json:
    """Return a model's entry in a report. docs/trusting-a-model.md lists its keys."""
    check_epsilon(epsilon)
    evidence = candidate.evidence
    found = {
        "name": candidate.name,
        "kind": candidate.kind,
        "basis": candidate.basis,
        "items": evidence["scored_items"],
        "unlabelled": evidence["unlabelled"],
        **evidence["model"],
        "ceiling": evidence["humans"],
        "gap": evidence["gap"],
        "alt_test": _test(candidate, epsilon),
        "labels": evidence["labels"],
        "stability": evidence["stability"],
        "language_model": candidate.language_model,
        "revised_in": evidence.get("revised_in"),
    }
    found["verdict"] = _verdict(found) | {"cautions": list(_cautions(found, evidence))}
    return found | {"methods": methods.paragraph(found), "appendix": methods.appendix(found)}


def _test(candidate: Candidate, epsilon: float) -> Json:
    evidence, names = candidate.evidence, sorted(candidate.duels)
    test = {
        "winning_rate": None,
        "advantage_probability": None,
        "passes": None,
        "reason": _TOO_FEW,
        "epsilon": epsilon,
        **{key: evidence[key] for key in ("scoring", "items", "annotator_count")},
        "annotators": {},
        "baseline": None,
    }
    if not names:
        return test
    own, constant = (
        [Duel(*candidate.duels[name][side]) for name in names] for side in ("model", "baseline")
    )
    outcome, baseline = alt_test(own, epsilon), alt_test(constant, epsilon)
    reason = evidence.get("shortfall")
    if baseline.passes and not reason:
        reason = (
            f'Always answering "{evidence["commonest"]}" passes the test too, so with other '
            "answers this rare it cannot tell a good model from a useless one."
        )
    rows = zip(names, own, outcome.p, outcome.won, strict=True)
    return test | {
        **_rates(outcome),
        "passes": None if reason else outcome.passes,
        "reason": reason,
        "annotators": {
            name: {"items": duel.items, "advantage": duel.advantage, "p": p, "won": won}
            for name, duel, p, won in rows
        },
        "baseline": {"label": evidence["commonest"], **_rates(baseline)},
    }


def _rates(outcome: Outcome) -> Json:
    keys = ("winning_rate", "advantage_probability", "passes")
    return {key: getattr(outcome, key) for key in keys}


def _verdict(found: Json) -> Json:
    name, test = found["name"], found["alt_test"]
    if test["passes"] is None:
        advice = " Go by its scores for each label." * bool(
            test["baseline"] and test["baseline"]["passes"] and found["labels"]
        )
        return {
            "status": "withheld",
            "text": f"There is no verdict on {name}.",
            "why": test["reason"] + advice,
        }
    why = (
        f"It was shown to do as well as {methods.annotators_matched(test)}, within a margin of "
        f"ε = {test['epsilon']:g}. It needs half of them."
    )
    if test["passes"]:
        where = " on the items that it labels" * (found["unlabelled"] > _FEW_GAPS * test["items"])
        return {"status": "passes", "text": f"{name} can replace an annotator{where}.", "why": why}
    text = f"{name} has not been shown to replace an annotator."
    return {"status": "fails", "text": text, "why": why}


def _cautions(found: Json, evidence: Json) -> Iterator[str]:
    test, stable = found["alt_test"], found["stability"]
    weak = [label for label in found["labels"] if _is_weak(label)]
    if shown := [label["name"] for label in weak if label["gap"]["high"] is not None]:
        yield f"It is worse than the annotators at {listing(shown)}."
    # Without an interval, one item may be all that there is to go by.
    if missed := [label["name"] for label in weak if label["gap"]["high"] is None]:
        yield f"In these items it never found {listing(missed)}, where annotators agreed."
    if found["unlabelled"]:
        yield (
            f"It gave no label to {counted(found['unlabelled'], 'item')} with two answers, so the "
            "figures speak only for the items that it labels."
        )
    if stable and (alpha := stable["alpha"]["value"]) is not None and alpha < _RELIABLE:
        yield f"Its labels change from one run to the next: α between runs is {number(alpha, 2)}."
    if found["language_model"] and (tried := found["language_model"]["versions_scored"]) > 1:
        yield (
            f"{tried:,} versions were scored on the sealed part. If you chose this one by those "
            "scores, they flatter it."
        )
    if found["revised_in"]:
        yield describe_revision(found["revised_in"])
    if found["basis"] == "imported" and found["items"]:
        yield "The answers were imported, so it is not known what their authors had seen."
    if test["passes"] is None:
        return
    humans = found["ceiling"]["alpha"]["value"]
    if test["passes"] and humans is not None and humans < _TENTATIVE:
        yield (
            f"The annotators' own α is only {number(humans, 2)}, so matching them does not make "
            "the labels reliable."
        )
    if (tested := len(test["annotators"])) < 3:
        yield f"It was tested against only {counted(tested, 'annotator')}; three are recommended."
    if 0 < 2 * evidence["documents"] <= test["items"]:
        yield "The test takes items as independent, and those of one document may not be."


def _is_weak(label: Json) -> bool:
    """Tell whether the gap's interval is below 0, or the model never finds what people agree on."""
    if not (gap := label["gap"]) or gap["value"] is None:
        return False
    return bool(gap["high"] < 0 if gap["high"] is not None else label["f1"] == 0 > gap["value"])
