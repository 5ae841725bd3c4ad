from typing import Any

from django import forms

from classifier.llm import prompts, runs
from classifier.llm.endpoints import MAX_KEY, MAX_URL, Address
from classifier.models import Run


def _limits(name: str) -> dict[str, Any]:
    least, most = (prompts.LIMITS | runs.LIMITS)[name]
    return {"min_value": least, "max_value": most}


class AddressForm(forms.Form):
    url = forms.CharField(
        label="Address",
        max_length=MAX_URL,
        help_text="Such as http://127.0.0.1:11434/v1 for Ollama. To change a key, give its "
        "address again.",
    )
    key = forms.CharField(
        required=False,
        max_length=MAX_KEY,
        widget=forms.PasswordInput(attrs={"autocomplete": "new-password"}),
        help_text="A local server usually needs none. It is never shown again.",
    )


class TrialForm(forms.Form):
    url = forms.ChoiceField(label="Address")
    model = forms.CharField(max_length=prompts.MAX_MODEL, help_text="As its provider calls it.")

    def __init__(self, data: Any, addresses: list[Address], **options: Any) -> None:
        super().__init__(data, auto_id="trial_%s", **options)
        self.fields["url"].choices = [(one.url, one.url) for one in addresses]  # type: ignore[attr-defined]


class PromptForm(forms.Form):
    model = forms.CharField(max_length=prompts.MAX_MODEL, help_text="As its provider calls it.")
    instructions = forms.CharField(
        required=False,
        max_length=prompts.MAX_INSTRUCTIONS,
        widget=forms.Textarea(attrs={"rows": 5, "dir": "auto"}),
        help_text="They are sent after the codebook.",
    )
    nearest = forms.IntegerField(
        label="Gold examples",
        help_text="With each item, this many of the most similar ones from the tuning part.",
        **_limits("nearest"),
    )
    temperature = forms.FloatField(
        help_text="0 gives the steadiest labels.", **_limits("temperature")
    )
    max_tokens = forms.IntegerField(
        label="Most tokens in a reply",
        help_text="A reasoning model needs several thousand.",
        **_limits("max_tokens"),
    )


class NewModelForm(PromptForm):
    field_order = ["name"]
    name = forms.CharField(max_length=prompts.MAX_NAME, help_text="What this project calls it.")


class RunForm(forms.Form):
    part = forms.ChoiceField(
        label="Another run, on",
        choices=[(key, title.capitalize()) for key, title in Run.Part.choices],
    )
    limit = forms.IntegerField(label="Only a sample of", required=False, **_limits("limit"))
    repeats = forms.IntegerField(label="Replies for each item", **_limits("repeats"))
    url = forms.ChoiceField(label="Address")

    def __init__(self, data: Any, addresses: list[Address], **options: Any) -> None:
        super().__init__(data, auto_id="run_%s", **options)
        self.fields["url"].choices = [(one.url, one.url) for one in addresses]  # type: ignore[attr-defined]
        if len(addresses) == 1:
            self.fields["url"].widget = forms.HiddenInput()


class StartForm(forms.Form):
    cap = forms.IntegerField(
        label="Cap in tokens",
        required=False,
        help_text="The run pauses before a call could pass it. Leave it empty for none.",
        **_limits("cap"),
    )
    at_once = forms.IntegerField(
        label="Most calls at once",
        help_text="It sends fewer by itself to a slow or busy server.",
        **_limits("at_once"),
    )
    timeout = forms.IntegerField(label="Seconds to wait for a reply", **_limits("timeout"))


class ResumeForm(forms.Form):
    cap = forms.IntegerField(
        label="Cap in tokens",
        required=False,
        help_text="Leave it empty to keep it as it is.",
        **_limits("cap"),
    )
