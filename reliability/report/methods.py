"""How the figures were made: as data, as warnings, and as a paragraph for a paper."""

from collections import defaultdict
from collections.abc import Callable

from annotation.words import counted
from reliability.report import Json
from reliability.report.words import (
    BASIS_MEANINGS,
    alpha_name,
    blind_share,
    count_answers,
    describe_meetings,
    has_passages,
    level_title,
    number,
    under_version,
)
from reliability.stats import Nominal, Study
from reliability.stats.units import MIN_DOCUMENTS

# Below this many, intervals for passages held the truth as seldom as 8 or 9 times in 10.
_FEW_TEXTS = 20
_SKIPS = ("No item was skipped", "One item was skipped")


def describe_method(study: Study, codebook: str) -> Json:
    return {
        "codebook": codebook,
        "multiple": study.question.multiple,
        "group": study.question.group_word,
        "distance": _distance(study),
        "interval": "95% jackknife on Fisher's z scale",
        "left_out": "document" if study.answers.by_document else "item",
        "documents": study.answers.documents,
        "copies": study.answers.copied,
        "weighted": study.answers.weight is not None,
    }


def warnings(report: Json) -> list[str]:
    found, how = [], report["method"]
    if how["documents"] and how["left_out"] == "item":
        found.append(
            f"The items come from only {counted(how['documents'], 'document')}, too few to leave "
            f"out whole ({MIN_DOCUMENTS} are needed), so the intervals are likely too narrow."
        )
    if (
        has_passages(report)
        and report["alpha"]["low"] is not None
        and report["paired_items"] < _FEW_TEXTS
    ):
        found.append(f"With fewer than {_FEW_TEXTS} texts, the intervals are likely too narrow.")
    return found + _left_aside(report)


def paragraph(report: Json) -> str:
    """Return the methods paragraph of one question. It is empty while there is no α."""
    if report["alpha"]["value"] is None:
        return ""
    sentences = [
        *_describe_pilots(report),
        f"Annotators {_task(report)} for each item{_where_asked(report)}.",
        f"Reliability was measured on {BASIS_MEANINGS[report['basis']]}: {count_answers(report)}.",
        "The coefficients use the "
        f"{counted(report['paired_items'], 'item')} with at least two such answers.",
        *(_report_passages if has_passages(report) else _report_coefficients)(report),
    ]
    if report["cannot_tell"]:
        sentences.append(_describe_cannot_tell(report))
    sentences += [*_left_aside(report), *_describe_process(report)]
    return " ".join([*_describe_selection(report), *sentences])


def _report_coefficients(report: Json) -> list[str]:
    how, labels = report["method"], len(report["labels"])
    pi = f"Multi-π was {_figure(report['pi'])}"
    if how["multiple"]:
        pi += (
            f", computed per label and averaged over {report['labels_averaged']} of {labels} labels"
        )
    agreed = f"answers agreed exactly in {report['percent']['value']:.1%} of pairs."
    sentences = [
        f"{_report_alpha(report)}.",
        f"{pi}, and {agreed}" if labels else f"The {agreed}",
    ]
    if labels and report["kappa"]["value"] is not None:
        sentences.append(f"Cohen's κ was {_figure(report['kappa'])}.")
    if levels := [
        f"{_figure(level['alpha'])} by {level_title(report, name).lower()}"
        for name, level in report["levels"].items()
        if level["alpha"]["value"] is not None
    ]:
        sentences.append(f"At coarser levels α was {'; '.join(levels)}.")
    return sentences


def _report_passages(report: Json) -> list[str]:
    sentences = [f"{_report_alpha(report)}."]
    if len(report["labels"]) > 1 and report["alpha_any_label"]["value"] is not None:
        sentences.append(
            f"With all labels taken as one, uα was {_figure(report['alpha_any_label'])}."
        )
    return [
        *sentences,
        f"Between pairs of annotators, {report_f1(report)}.",
        *_define_u_alpha(report),
    ]


def _report_alpha(report: Json) -> str:
    name = alpha_name(report) if has_passages(report) else f"α with {report['method']['distance']}"
    return f"Krippendorff's {name} was {_figure(report['alpha'])}"


def report_f1(report: Json) -> str:
    return (
        f"F1 was {_figure(report['f1_exact'])} for passages with the same label and ends, and "
        f"{_figure(report['f1_overlap'])} for those of one label that overlapped"
    )


def _define_u_alpha(report: Json) -> list[str]:
    """Cite uα, and name what goes beyond its source."""
    if not has_passages(report):
        return []
    sentences = [
        "Unitizing α (uα) follows Krippendorff, Mathet, Bouvry and Widlöcher (2016), counts "
        "characters, and was extended to several texts whose numbers of annotators may differ."
    ]
    if report["pooled"]:
        sentences.append(
            "Since an annotator's labels could overlap, the observed and expected disagreements "
            "of the labels were pooled, which is a further extension."
        )
    return sentences


def joint_paragraph(reports: dict[str, Json]) -> str:
    """Return one methods paragraph for several questions. It is empty while none has an α."""
    measured = {name: one for name, one in reports.items() if one["alpha"]["value"] is not None}
    if not measured:
        return ""
    sentences = [
        *_describe_selection(next(iter(measured.values()))),
        *_describe_pilots(next(iter(measured.values()))),
        f"Reliability was measured separately for each of {counted(len(reports), 'question')}, on "
        "the items with at least two answers to it. A question that an annotator was not asked "
        "was missing for them.",
        *join_alike(measured, lambda one: [f"The figures rest on {BASIS_MEANINGS[one['basis']]}."]),
    ]
    sentences += [
        f"For {name}, {counted(one['annotators'], 'annotator')} {_task(one)}{_where_asked(one)}: "
        f"{_report_alpha(one)} on {counted(one['paired_items'], 'item')}{under_version(one)}"
        + (
            f"; {report_f1(one)}."
            if has_passages(one)
            else f", with {one['percent']['value']:.1%} exact agreement."
        )
        for name, one in measured.items()
    ]
    sentences += dict.fromkeys(text for one in measured.values() for text in _define_u_alpha(one))
    if rest := [name for name in reports if name not in measured]:
        sentences.append(f"There was no α for {', '.join(rest)}.")
    sentences += list_cannot_tell(reports)
    sentences += join_alike(measured, lambda one: _left_aside(one) + _describe_process(one))
    return " ".join(sentences)


def list_cannot_tell(reports: dict[str, Json]) -> list[str]:
    """Return a sentence that counts "cannot tell" by question, if anyone answered so."""
    counts = [f"{one['cannot_tell']:,} to {n}" for n, one in reports.items() if one["cannot_tell"]]
    return [f"Answers of “cannot tell” were treated as missing: {', '.join(counts)}."] * any(counts)


def _describe_cannot_tell(report: Json) -> str:
    count = report["cannot_tell"]
    were = "was" if count == 1 else "were"
    return f"A further {counted(count, 'answer')} of “cannot tell” {were} treated as missing."


def join_alike(reports: dict[str, Json], describe: Callable[[Json], list[str]]) -> list[str]:
    """Give each sentence once, and name its questions unless it holds for all."""
    names = defaultdict(list)
    for name, report in reports.items():
        for sentence in describe(report):
            names[sentence].append(name)
    return [
        text if len(own) == len(reports) else f"For {', '.join(own)}: {text[0].lower()}{text[1:]}"
        for text, own in names.items()
    ]


def _task(report: Json) -> str:
    if not report["labels"]:
        return "gave a number"
    if has_passages(report):
        return f"marked passages with {counted(len(report['labels']), 'possible label')}"
    how_many = "any number" if report["method"]["multiple"] else "one"
    return f"chose {how_many} of {counted(len(report['labels']), 'label')}"


def _where_asked(report: Json) -> str:
    return f" (asked only if {report['asked_if']})" if report.get("asked_if") else ""


def _describe_selection(report: Json) -> list[str]:
    selection = report.get("selection")
    return [f"These figures are for part of the project ({selection})."] if selection else []


def _describe_pilots(report: Json) -> list[str]:
    if not (pilots := report.get("pilots")):
        return []
    *earlier, last = (f"{one['items']:,}" for one in pilots)
    sizes = f"{', '.join(earlier)} and {last}" if earlier else last
    text = f"The codebook was tried in {counted(len(pilots), 'pilot')} of {sizes} items"
    if revised := sum(one["revised"] for one in pilots):
        text += (
            " and then revised" if len(pilots) == 1 else f", and revised after {revised} of them"
        )
    text += ". Answers given in a pilot enter neither these figures nor gold."
    return [text, *describe_meetings(report)]


def _describe_process(report: Json) -> list[str]:
    """Say how the intervals were made, and what else happened to the items."""
    how = report["method"]
    sentences = [
        f"Intervals are from a jackknife on Fisher's z scale that left out one {how['left_out']} "
        f"at a time{', with all copies of a text as one unit' if how['copies'] else ''}."
    ]
    if report["basis"] == "blind" and report["progress"]:
        sentences.append(f"The blind sample was a random {blind_share(report['progress'])}.")
    if how["weighted"]:
        sentences.append(
            "Texts with many copies had a higher chance of being blind, and were weighted by the "
            "inverse of that chance."
        )
    if report["shortfall"]:
        sentences.append(report["shortfall"])
    if report["assisted"]:
        sentences.append(
            f"A further {counted(report['assisted']['answers'], 'answer')} given with a model's "
            "suggestion on screen did not enter these figures."
        )
    if progress := report["progress"]:
        skips, excluded = progress["skips"], progress["excluded"]
        sentences.append(
            f"{f'There were {skips:,} skips' if skips > 1 else _SKIPS[skips]}, and curators "
            f"excluded {counted(excluded, 'item') if excluded else 'no item'} from the gold "
            "standard. Curation did not alter the answers measured."
        )
    return sentences


def _left_aside(report: Json) -> list[str]:
    """What an admin, or a change to the codebook, did to the answers that were measured."""
    found = []
    if aside := report.get("set_aside"):
        found.append(
            f"The work of {counted(aside['annotators'], 'annotator')} was set aside "
            f"({counted(aside['answers'], 'answer')}), and enters neither these figures nor gold."
        )
    others = [one for one in report["versions"] if one["version"] != report["version"]]
    if len(report["versions"]) > 1 and not report["version"]:
        found.append("The codebook was revised during coding, and these figures pool its versions.")
    elif report["version"] and (items := sum(one["items"] for one in others)):
        found.append(
            f"The codebook was revised during coding, and these figures leave out the "
            f"{counted(items, 'item')} first answered under another version."
        )
    if unknown := report["unknown_valence"]:
        found.append(
            f"The valence of {counted(unknown, 'answer')} is unknown, since the label took one "
            "only later. Such answers count at the levels without valence, and in no other figure."
        )
    return found


def _figure(figure: Json) -> str:
    value = number(figure["value"])
    if figure["low"] is None:
        return value
    return f"{value} (95% CI {number(figure['low'])} to {number(figure['high'])})"


def _distance(study: Study) -> str:
    question = study.question
    if question.kind == "passages" or isinstance(study.distance, Nominal):
        return "the nominal distance"
    if question.multiple:
        return f"the {'MASI' if question.set_distance == 'masi' else 'Jaccard'} distance"
    if question.differences or question.scale == "nominal":
        return "the codebook's difference table"
    return f"the {question.scale} distance"
