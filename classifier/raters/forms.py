from typing import Any

from django import forms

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

    def __init__(self, data: Any, project: Project) -> None:
        options = ModelOptions.of(project)
        source = (options.outside_source_id or OWN) if options.suggest else NOBODY
        super().__init__(data, initial=vars(options) | {"source": source})
        outside = versions.listed(project).filter(number=None).values_list("id", "name")
        self.fields["source"].choices = [  # type: ignore[attr-defined]
            (OWN, "The project's own model"),
            *outside,
            (NOBODY, "Nowhere: show no suggestions"),
        ]

    def changes(self) -> dict[str, Any]:
        given = dict(self.cleaned_data)
        source = given.pop("source")
        outside = None if source in (OWN, NOBODY) else int(source)
        return given | {"suggest": source != NOBODY, "outside_source": outside}
