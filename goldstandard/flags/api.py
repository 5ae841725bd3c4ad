"""Reading and clearing annotators' flags."""

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.web.api import IdField, validated
from annotation.work.api import ServedItem
from goldstandard.flags import flags
from goldstandard.web import shapes
from goldstandard.web.lists import CuratorView


class FlagQuery(serializers.Serializer):
    decided = serializers.BooleanField(
        default=False, help_text="Give the flags on items that a curator has decided since."
    )


class RaisedFlag(serializers.Serializer):
    id = IdField()
    item = ServedItem()
    state = shapes.text(allow_null=True, help_text="The item's.")
    comment = shapes.text(allow_null=True, help_text="Null while you may still be given the item.")
    annotator = shapes.text(allow_null=True)
    during = shapes.text(help_text="work, tiebreak, pilot, training, check or repeat")
    given_at = serializers.DateTimeField(allow_null=True)


class FlagClearing(serializers.Serializer):
    given_at = serializers.DateTimeField(
        write_only=True,
        required=False,
        allow_null=True,
        help_text="As the list gave it. If the flag has changed since: 409.",
    )
    cleared = serializers.BooleanField(read_only=True, help_text="False if it was down already.")


class Flags(CuratorView):
    @extend_schema(parameters=[FlagQuery], responses=RaisedFlag(many=True))
    def get(self, request: Request, slug: str) -> Response:
        """The flags that wait for a curator, whether or not their items are disputed."""
        decided = validated(FlagQuery, request.query_params)["decided"]
        found = flags.find_flags(self.project, waiting=not decided)
        return self.page(flags.with_details(found), flags.describe_flags)


class ClearFlag(CuratorView):
    @extend_schema(request=FlagClearing, responses=FlagClearing)
    def post(self, request: Request, slug: str, flag_id: int) -> Response:
        """Take a flag down without deciding its item."""
        sent = validated(FlagClearing, request.data)
        return Response({"cleared": flags.clear_flag(self.member, flag_id=flag_id, **sent)})
