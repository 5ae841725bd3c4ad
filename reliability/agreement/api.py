from django import forms
from django.http import HttpResponseBase
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.views import APIView

from annotation.web.storable import MultiPartParser
from reliability.agreement.forms import FileForm
from reliability.dashboard import downloads, shapes

_FIELDS = {forms.FileInput: serializers.FileField, forms.CheckboxInput: serializers.BooleanField}


def upload_shape(name: str, form: forms.Form) -> type[serializers.Serializer]:
    """Return the fields of a form with files, for the API's description."""
    fields = {}
    for key, field in form.fields.items():
        choices = ", ".join(choice for choice, _ in getattr(field, "choices", ()) if choice)
        about = f"One of: {choices}." if choices else field.help_text or field.label
        kinds = (kind for widget, kind in _FIELDS.items() if isinstance(field.widget, widget))
        fields[key] = next(kinds, serializers.CharField)(required=field.required, help_text=about)
    return type(name, (serializers.Serializer,), fields)


class FileReport(APIView):
    parser_classes = [MultiPartParser]

    @extend_schema(request=upload_shape("AgreementFile", FileForm()), responses=shapes.ANY_REPORT)
    def post(self, request: Request) -> HttpResponseBase:
        """The report for a file of answers. It needs no project, and nothing is stored."""
        return downloads.as_json(FileForm(request.data, request.FILES).report())
