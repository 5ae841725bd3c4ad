"""What every API call shares: the check of its caller's role, and one shape for errors."""

from datetime import date
from functools import cache
from typing import Any

from django import forms
from django.core.exceptions import RequestDataTooBig
from django.db import InterfaceError, OperationalError
from django.db.models import QuerySet
from drf_spectacular.utils import OpenApiParameter
from rest_framework import exceptions, serializers
from rest_framework.generics import GenericAPIView
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.permissions import SAFE_METHODS
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import exception_handler

from annotation.codebook.question_spec import MAX_NODES
from annotation.errors import ChoiceError, ConflictError, InputError
from annotation.models import Member, Project
from annotation.web.access import member_for
from annotation.web.failures import DATABASE_DOWN, database_failed

_TYPES: dict[type[forms.Field], type] = {
    forms.BooleanField: bool,
    forms.DateField: date,
    forms.IntegerField: int,
}


class IdField(serializers.IntegerField):
    def __init__(self, **kwargs: Any) -> None:
        super().__init__(min_value=1, max_value=2**53, **kwargs)


class FromMember(serializers.Serializer):
    member = IdField(
        required=False, help_text="Who you expect to be. If someone else is signed in: 409."
    )


class ProjectAPIView(GenericAPIView):
    # The least role that may call it, and that may change something if that is a higher one.
    role: str
    write_role: str | None = None

    member: Member
    project: Project

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        role = self.role if request.method in SAFE_METHODS else self.write_role or self.role
        self.member = member_for(request.user, kwargs["slug"], role)
        self.project = self.member.project

    def sent(self, serializer: type[FromMember]) -> dict[str, Any]:
        """The request's data. A page that was left open must not work in the next user's name."""
        data = validated(serializer, self.request.data)
        if data.pop("member", self.member.pk) != self.member.pk:
            raise ConflictError("Someone else is signed in now.", field="member")
        return data

    def paged(self, rows: QuerySet[Any], serializer: type[serializers.Serializer]) -> Response:
        return self.get_paginated_response(serializer(self.paginate_queryset(rows), many=True).data)


class AnyAccept(DefaultContentNegotiation):
    """For downloads: the address says which kind of file is wanted, and errors are JSON."""

    def select_renderer(self, request: Request, renderers: Any, format_suffix: Any = None) -> Any:
        return renderers[0], renderers[0].media_type


def answers_by_name(**options: Any) -> serializers.DictField:
    """Return the field for answers to several questions. The codebook checks what it holds."""
    options.setdefault(
        "help_text",
        "By question name: a list of label names, a number, a text, or a list of passages, each "
        "with `start` and `end` in code points, a `label` and perhaps a `note`.",
    )
    return serializers.DictField(**options)


def label_names(**options: Any) -> serializers.ListField:
    """An answer, as the names of its labels."""
    name = serializers.CharField(max_length=300)
    return serializers.ListField(child=name, max_length=MAX_NODES, **options)


def query_parameters(form: type[forms.Form]) -> list[OpenApiParameter]:
    """Describes a page's filters, for a call that takes the same."""
    return [
        OpenApiParameter(
            name,
            getattr(field, "coerce", _TYPES.get(type(getattr(field, "each", field)), str)),
            description=str(field.help_text or field.label or ""),
            many=isinstance(field, forms.MultipleChoiceField) or hasattr(field, "each"),
            enum=[key for key, _ in getattr(field, "choices", ()) if key] or None,
        )
        for name, field in form.base_fields.items()
    ]


def validated(serializer: type[serializers.Serializer], data: Any) -> dict[str, Any]:
    return dict(_validator(serializer).run_validation(data))


@cache
def _validator(serializer: type[serializers.Serializer]) -> serializers.Serializer:
    """One instance serves every request, since making one copies all its fields."""
    return serializer()


def error_response(error: Exception, context: dict[str, Any]) -> Response | None:
    """Every error is `{"message": sentence, "fields": {name: sentence}}`."""
    if isinstance(error, InputError):
        fields = {error.field: str(error)} if error.field else {}
        refusal = _error(409 if isinstance(error, ConflictError) else 400, str(error), fields)
        if isinstance(error, ChoiceError) and error.choices:
            refusal.data["choices"] = {error.field: error.choices}
        return refusal
    if isinstance(error, OperationalError | InterfaceError):
        database_failed(context["request"])
        return _error(503, DATABASE_DOWN, {})
    if isinstance(error, RequestDataTooBig | RecursionError):
        return _error(413, "The request is too large or too deeply nested.", {})
    response = exception_handler(error, context)
    if response is None:
        return None
    if isinstance(error, exceptions.ValidationError) and isinstance(error.detail, dict):
        fields = {str(name): _sentences(detail) for name, detail in error.detail.items()}
        message = " ".join(f"{name}: {text}" for name, text in fields.items())
        response.data = {"message": message, "fields": fields}
    else:
        response.data = {"message": _sentences(response.data), "fields": {}}
    return response


def _error(status: int, message: str, fields: dict[str, str]) -> Response:
    return Response({"message": message, "fields": fields}, status=status)


def _sentences(detail: Any) -> str:
    if isinstance(detail, dict):
        return _sentences(list(detail.values()))
    if isinstance(detail, list):
        return " ".join(dict.fromkeys(filter(None, map(_sentences, detail))))
    return str(detail)
