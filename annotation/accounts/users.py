from django.core.exceptions import ValidationError

from annotation.errors import InputError
from annotation.models import User


def account_named(username: str) -> User:
    """The account with this name in any case. A new one has no password yet."""
    user = User(username=User.normalize_username(username.strip()))
    user.set_unusable_password()
    try:
        user.clean_fields()
    except ValidationError:
        raise InputError(
            f'"{username[:60]}" cannot be a username: use up to 150 letters, digits and @ . + - _',
            field="username",
        ) from None
    if existing := User.objects.filter(username__iexact=user.username).first():
        return existing
    user.save()
    return user
