from typing import Any

from allauth.core import ratelimit
from django.contrib.auth import update_session_auth_hash
from django.contrib.auth.forms import UserCreationForm
from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError

from annotation.errors import InputError
from annotation.models import User


def change_password(request: Any, *, current: str, new: str) -> None:
    """Other browsers are signed out. An account that has no password yet needs no current one."""
    user = request.user
    try:
        validate_password(new, user)
    except ValidationError as error:
        raise InputError(" ".join(error.messages), field="new") from None
    if not ratelimit.consume(request, action="change_password", user=user):
        raise InputError("That is too many tries: wait a minute.", field="current")
    if user.has_usable_password() and not user.check_password(current):
        raise InputError("This is not your current password.", field="current")
    user.set_password(new)
    user.save(update_fields=["password"])
    user.links.all().delete()
    if request.session.session_key:
        update_session_auth_hash(request, user)


class NewAccountForm(UserCreationForm):
    class Meta:
        model = User
        fields = ["username"]
        help_texts = {"username": "Letters, digits and @ . + - _"}
