from django import forms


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
