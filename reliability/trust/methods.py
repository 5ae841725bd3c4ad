"""The paragraph for a paper on how a model was validated, and the appendix with its prompt."""

from annotation.words import counted
from reliability.report import Json
from reliability.report.words import BASIS_MEANINGS, number
from reliability.stats.alt_test import FALSE_DISCOVERY_RATE, MIN_ITEMS

_SCORING = {"accuracy": "the share of them that matched", "rmse": "root mean squared error"}


def paragraph(found: Json) -> str:
    """Return the paragraph for a model's entry. It is empty until the model can be scored."""
    if found["alpha"]["value"] is None:
        return ""
    parts = (_origin, _agreement, _test, _labels, _stability)
    return " ".join(filter(None, (part(found) for part in parts)))


def appendix(found: Json) -> str:
    """Return what a language model was told, word for word."""
    if not (model := found["language_model"]):
        return ""
    return (
        f"Model: {_model_and_settings(model)}\n\nSystem message:\n\n{model['prompt']}\n\n"
        f"Each reply had to follow this JSON schema:\n\n{model['schema']}"
    )


def annotators_matched(test: Json) -> str:
    """Return words such as "3 of 4 annotators"."""
    won = sum(one["won"] for one in test["annotators"].values())
    return f"{won:,} of {counted(len(test['annotators']), 'annotator')}"


def _origin(found: Json) -> str:
    if model := found["language_model"]:
        versions = model["versions_scored"]
        failures = f"It gave no usable reply for {model['failed']:,} of {model['asked']:,} items. "
        return (
            f"Items were model-labelled by the language model {_model_and_settings(model)} "
            f"{failures if model['failed'] else ''}The "
            "prompt is in the appendix. It was validated on a sealed part of the coded items, "
            "none of which was used to tune it or shown to it as an example; "
            f"{counted(versions, 'version')} of the prompt and model "
            f"{'was' if versions == 1 else 'were'} scored on that part."
        )
    if found["kind"] == "built-in":
        return (
            f"Items were model-labelled by a classifier ({found['name']}) trained in Intercoder. "
            "No item's label came from a model that had seen that item or a copy of it."
        )
    return f"Items were model-labelled by {found['name']}."


def _model_and_settings(model: Json) -> str:
    reported = [name for name in model["reported_models"] if name != model["model"]]
    nearest = model["nearest_examples"]
    settings = [
        *[f"served as {', '.join(reported)}"] * bool(reported),
        f"temperature {model['temperature']:g}",
        f"at most {model['max_tokens']:,} tokens a reply",
        f"prompt version {model['version']}",
        *[f"the {counted(nearest, 'nearest gold example')} shown with each item"] * bool(nearest),
        *[f"run {' to '.join(model['dates'])}"] * bool(model["dates"]),
    ]
    return " ".join([f"{model['model']} ({'; '.join(settings)}).", *model["adjustments"]])


def _agreement(found: Json) -> str:
    version = found["revised_in"]
    under = f" that were coded under version {version} of the codebook" if version else ""
    text = (
        f"Its labels for {counted(found['items'], 'item')}{under} were compared with "
        f"{BASIS_MEANINGS[found['basis']]}. Krippendorff's α between the model and each answer "
        f"was {_figure(found['alpha'])}"
    )
    if found["ceiling"] and found["ceiling"]["alpha"]["value"] is not None:
        text += f", against {_figure(found['ceiling']['alpha'])} among annotators on the same items"
    if left_out := found["unlabelled"]:
        text += f"; this leaves out {counted(left_out, 'item')} to which it gave no label"
    return f"{text}."


def _test(found: Json) -> str:
    test = found["alt_test"]
    if not (baseline := test["baseline"]):
        return "There were too few answers for the alternative annotator test."
    outcome = {True: "the model passed", False: "the model did not pass"}.get(
        test["passes"], "no verdict was drawn"
    )
    text = (
        "In the alternative annotator test (Calderon, Reichart and Dror, 2025), each annotator "
        f"with at least {MIN_ITEMS} items and the model were scored against the remaining answers "
        f"by {_SCORING[test['scoring']]}, with ε = {test['epsilon']:g} and the "
        f"Benjamini–Yekutieli correction at q = {FALSE_DISCOVERY_RATE}. The winning rate was "
        f"{number(test['winning_rate'], 2)} ({annotators_matched(test)}) and the advantage "
        f"probability {number(test['advantage_probability'], 2)}; {outcome}."
    )
    return f"{text} " + (
        test["reason"]
        or f'A baseline that always answered "{baseline["label"]}" did not pass '
        f"(winning rate {number(baseline['winning_rate'], 2)})."
    )


def _labels(found: Json) -> str:
    scored = sorted((one for one in found["labels"] if one["items"]), key=lambda one: one["f1"])
    if len(scored) < 2:
        return ""
    lowest, highest = (f"{number(one['f1'], 2)} ({one['name']})" for one in (scored[0], scored[-1]))
    return f"Its F1 against the answers ranged over labels from {lowest} to {highest}."


def _stability(found: Json) -> str:
    if not (stable := found["stability"]):
        return "" if found["kind"] == "built-in" else "Stability over runs was not measured."
    alpha = "" if stable["alpha"]["value"] is None else f", and α was {_figure(stable['alpha'])}"
    return (
        f"Over {stable['runs']} runs on {counted(stable['items'], 'item')}, "
        f"{stable['percent']['value']:.1%} of pairs of its labels were equal{alpha}."
    )


def _figure(figure: Json) -> str:
    value, low, high = (number(figure[part], 2) for part in ("value", "low", "high"))
    return value if figure["low"] is None else f"{value} (95% CI {low} to {high})"
