from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.forms import BaseForm
from django.forms.renderers import TemplatesSetting
from django.http import Http404, HttpRequest, QueryDict

from annotation.errors import InputError


class Renderer(TemplatesSetting):
    """Makes `{{ form }}` and `{{ form.field.as_field_group }}` follow the design."""

    form_template_name = "forms/form.html"
    field_template_name = "forms/field.html"


def submitted(request: HttpRequest) -> QueryDict | None:
    """The data to bind a form to: none unless it has been sent."""
    return request.POST if request.method == "POST" else None


def number_in(sent: QueryDict, name: str) -> int:
    """An id or page number from an address or a button, or 0 if it is none."""
    given = sent.get(name, "")
    return int(given) if given.isdecimal() and len(given) < 16 else 0


def id_in(sent: QueryDict, name: str) -> int:
    if id := number_in(sent, name):
        return id
    raise Http404


def checked(form: BaseForm) -> dict[str, Any]:
    """The form's data, for callers with no page to show it on. Its first error is raised."""
    for name, messages in form.errors.items():
        raise InputError(f"{name}: {messages[0]}", field=name)
    return form.cleaned_data


@contextmanager
def errors_into(form: BaseForm) -> Iterator[None]:
    """Show an InputError in the form, so that what was typed is not lost."""
    try:
        yield
    except InputError as error:
        form.add_error(error.field if error.field in form.fields else None, str(error))
