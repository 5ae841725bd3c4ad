"""The caller's own account."""

from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import generics, serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotation.accounts import users
from annotation.accounts.passwords import change_password
from annotation.accounts.secrets import digest
from annotation.accounts.tokens import issue_token
from annotation.models import Token
from annotation.web.api import validated


class OwnAccount(serializers.Serializer):
    username = serializers.CharField()
    installation_admin = serializers.BooleanField(source="is_superuser")
    has_password = serializers.BooleanField(source="has_usable_password")
    oidc_connected = serializers.SerializerMethodField()

    def get_oidc_connected(self, user: Any) -> bool:
        return users.is_connected(user)


class PasswordChange(serializers.Serializer):
    current = serializers.CharField(
        default="", trim_whitespace=False, help_text="Needed if the account has a password."
    )
    new = serializers.CharField(trim_whitespace=False)


class ListedToken(serializers.ModelSerializer):
    class Meta:
        model = Token
        fields = ["id", "name", "created_at"]
        read_only_fields = ["created_at"]


class NewToken(ListedToken):
    token = serializers.CharField(help_text="Given only this once.")

    class Meta(ListedToken.Meta):
        fields = [*ListedToken.Meta.fields, "token"]


class Account(APIView):
    @extend_schema(responses=OwnAccount)
    def get(self, request: Request) -> Response:
        """Whose token or sign-in this is."""
        return Response(OwnAccount(request.user).data)


class Password(APIView):
    @extend_schema(request=PasswordChange, responses={204: None})
    def post(self, request: Request) -> Response:
        """Change your password. Other browsers are signed out, and tokens go on working."""
        change_password(request, **validated(PasswordChange, request.data))
        return Response(status=204)


class Connection(APIView):
    @extend_schema(responses={204: None})
    def delete(self, request: Any) -> Response:
        """Stop signing in through OpenID Connect. Connecting again takes a browser."""
        users.disconnect(request.user)
        return Response(status=204)


class _OwnTokens(generics.GenericAPIView):
    queryset = Token.objects.none()
    serializer_class = ListedToken

    def get_queryset(self) -> QuerySet[Token]:
        return Token.objects.filter(user=self.request.user.pk)


@extend_schema_view(get=extend_schema(description="Your API tokens, without their secrets."))
class Tokens(_OwnTokens, generics.ListAPIView):
    @extend_schema(responses={201: NewToken})
    def post(self, request: Any) -> Response:
        """Create a token that can do all that you can."""
        secret = issue_token(request.user, **validated(ListedToken, request.data))
        listed = ListedToken(Token.objects.get(digest=digest(secret))).data
        return Response({**listed, "token": secret}, status=201)


class OneToken(_OwnTokens, generics.DestroyAPIView):
    """Revoke a token at once."""
