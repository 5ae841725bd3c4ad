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


class TextsForm(forms.Form):
    texts = forms.CharField(
        label="Texts, one on each line",
        widget=forms.Textarea({"rows": 5, "dir": "auto"}),
        max_length=500_000,
    )
    target = forms.CharField(
        required=False, max_length=255, help_text="Optional: whom the texts are judged for."
    )

    def lines(self) -> list[dict[str, str]]:
        lines = filter(None, map(str.strip, self.cleaned_data["texts"].splitlines()))
        return [{"text": line, "target": self.cleaned_data["target"]} for line in lines]


class PaperForm(forms.Form):
    file = forms.FileField(
        required=False,
        help_text="A table with the columns text and label. Without one, this project's gold.",
    )
    own_labels = forms.BooleanField(
        label="The file has labels of its own, not this project's", required=False
    )
    principal = forms.CharField(
        label="Principal annotator",
        required=False,
        max_length=200,
        help_text="In a file of answers: whose are gold. The others are scored against them.",
    )
    k = forms.IntegerField(label="Neighbours, k", min_value=1, max_value=1_000, initial=25)
    weighting = forms.ChoiceField(
        label="Votes", choices=[("vote", "Equal"), ("iw", "By inverse distance")]
    )
    train = forms.TypedChoiceField(
        label="Training",
        choices=[(1, "Train 1: every label"), (2, "Train 2: the rarest label")],
        coerce=int,
    )
