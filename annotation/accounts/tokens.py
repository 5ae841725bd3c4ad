from rest_framework import authentication, exceptions

from annotation.accounts.secrets import digest, new_secret
from annotation.models import User


def issue_token(user: User, *, name: str) -> str:
    """The token itself, which can be shown only now."""
    secret = new_secret()
    user.tokens.create(name=name, digest=digest(secret))
    return secret


class TokenAuthentication(authentication.TokenAuthentication):
    def authenticate_credentials(self, key: str) -> tuple[User, None]:
        owners = User.objects.raw(
            "SELECT u.id, u.username, u.is_superuser FROM annotation_user u "
            "JOIN annotation_token t ON t.user_id = u.id WHERE t.digest = %s AND u.is_active",
            [digest(key)],
        )
        for user in owners:
            return user, None
        raise exceptions.AuthenticationFailed("This token is unknown or has been revoked.")
