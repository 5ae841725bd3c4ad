from typing import Any

from django import forms

from annotation.codebook import Question
from annotation.models import Project
from classifier.models import ModelOptions
from classifier.raters import versions

OWN, NOBODY = "own", "off"


class OptionsForm(forms.Form):
    source = forms.ChoiceField(
        label="Suggestions come from",
        help_text="Blind items never get one. An outside model should not have seen any answers.",
    )
    use_unscored = forms.BooleanField(
        label="Use the project's model before it has been scored",
        required=False,
        help_text="It then suggests from the codebook's definitions, and is often wrong. Answers "
        "given with a suggestion do not count towards reliability.",
    )
    order = forms.ChoiceField(
        label="Items are served",
        choices=ModelOptions.Order.choices,
        widget=forms.RadioSelect,
        help_text="Blind items always come at random. Once a model has chosen the order, only "
        "they give the headline reliability.",
    )
    retrain = forms.BooleanField(
        label="Train a new version as gold grows",
        required=False,
        help_text="Turn this off to stay with one version.",
    )

    def __init__(self, data: Any, project: Project, question: Question | None) -> None:
        """Show one question's options, or those of all: the first one's, where they differ."""
        each = ModelOptions.of_each(project, [question] if question else None)
        outside = versions.listed(project, question).filter(number=None).order_by("-id")
        # An outside model goes by the id of its first part.
        ids = dict(outside.values_list("name", "id"))
        chosen = [
            {name: getattr(options, name) for name in ("use_unscored", "order", "retrain")}
            | {"source": _source_of(options, ids)}
            for options in each
        ]
        first = next(iter(chosen), {})
        self.differing = [name for name in first if any(one[name] != first[name] for one in chosen)]
        super().__init__(data, initial=first)
        self.fields["source"].choices = [  # type: ignore[attr-defined]
            (OWN, "The project's own model"),
            *((id, name) for name, id in sorted(ids.items())),
            (NOBODY, "Nowhere: show no suggestions"),
        ]

    def changes(self) -> dict[str, Any]:
        """Return the options to set: all but those that differ by question and were left alone."""
        kept = set(self.differing) - set(self.changed_data)
        given = {name: value for name, value in self.cleaned_data.items() if name not in kept}
        if (source := given.pop("source", None)) is None:
            return given
        outside = None if source in (OWN, NOBODY) else int(source)
        return given | {"suggest": source != NOBODY, "outside_source": outside}


def _source_of(options: ModelOptions, outside_ids: dict[str, int]) -> int | str:
    if not options.suggest:
        return NOBODY
    return outside_ids.get(options.outside_source.name, OWN) if options.outside_source else OWN
