"""Adds to the OpenAPI schema what all calls share."""

from typing import Any

from drf_spectacular.authentication import TokenScheme
from drf_spectacular.openapi import AutoSchema
from rest_framework import serializers


class Error(serializers.Serializer):
    message = serializers.CharField()
    fields = serializers.DictField(child=serializers.CharField())  # type: ignore[assignment]
    choices = serializers.DictField(
        child=serializers.ListField(child=serializers.CharField()),
        required=False,
        help_text="Where a file can be read in several ways: the values to choose from, by field.",
    )


ERRORS = {
    "400": "Bad input. `fields` names the field.",
    "401": "No valid token or sign-in.",
    "403": "Above the caller's role.",
    "404": "Not there, or not in a project of the caller's.",
    "409": "Someone else got there first.",
    "413": "The request is too large.",
    "503": "The database cannot be reached. Nothing was stored.",
}


class HashedTokenScheme(TokenScheme):
    target_class = "annotation.accounts.tokens.TokenAuthentication"
    priority = 1


class Schema(AutoSchema):
    def get_tags(self) -> list[str]:
        parts = self._tokenize_path()
        return [parts[1] if parts[0] == "projects" and len(parts) > 1 else parts[0]]

    def get_summary(self) -> str:
        """The first sentence, which lists of calls show."""
        return " ".join(self.get_description().split()).partition(". ")[0].rstrip(".")

    def _get_response_bodies(self, direction: Any = "response") -> dict[str, Any]:
        shape = {"application/json": {"schema": self.resolve_serializer(Error(), direction).ref}}
        errors = {code: {"description": text, "content": shape} for code, text in ERRORS.items()}
        return errors | super()._get_response_bodies(direction)
