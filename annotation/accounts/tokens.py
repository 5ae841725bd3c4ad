from django.db import DEFAULT_DB_ALIAS
from rest_framework import authentication, exceptions

from annotation.accounts.secrets import digest, new_secret
from annotation.db import sql
from annotation.models import User


def issue_token(user: User, *, name: str) -> str:
    """The token itself, which can be shown only now."""
    secret = new_secret()
    user.tokens.create(name=name, digest=digest(secret))
    return secret


class TokenAuthentication(authentication.TokenAuthentication):
    def authenticate_credentials(self, key: str) -> tuple[User, None]:
        owner = sql.row(
            "SELECT u.id, u.is_superuser, u.username FROM annotation_user u "
            "JOIN annotation_token t ON t.user_id = u.id WHERE t.digest = %s AND u.is_active",
            [digest(key)],
        )
        if owner is None:
            raise exceptions.AuthenticationFailed("This token is unknown or has been revoked.")
        # It takes the columns in the model's order.
        return User.from_db(DEFAULT_DB_ALIAS, ["id", "is_superuser", "username"], owner), None
