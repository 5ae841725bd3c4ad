"""The account page."""

from typing import Any

from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_http_methods

from annotation.accounts import users
from annotation.accounts.passwords import change_password
from annotation.accounts.tokens import issue_token
from annotation.errors import InputError
from annotation.web.forms import errors_into
from annotation.web.shown_once import redirect_with_secret, render_once, secret_for


def _password_field(label: str, autocomplete: str, help_text: str = "") -> forms.CharField:
    widget = forms.PasswordInput({"autocomplete": autocomplete})
    return forms.CharField(label=label, strip=False, widget=widget, help_text=help_text)


class PasswordForm(forms.Form):
    current = _password_field("Current password", "current-password")
    new = _password_field("New password", "new-password", "At least 8 characters.")
    again = _password_field("New password again", "new-password")

    def clean_again(self) -> str:
        if self.cleaned_data["again"] != self.cleaned_data.get("new"):
            raise forms.ValidationError("The two new passwords differ.")
        return self.cleaned_data["again"]


class TokenForm(forms.Form):
    name = forms.CharField(label="Name of a new token", max_length=100)


@require_http_methods(["GET", "POST"])
@login_required
def account(request: Any) -> HttpResponse:
    user, sent = request.user, request.POST
    password_form = PasswordForm(sent if "change_password" in sent else None)
    token_form = TokenForm(sent if "create_token" in sent else None)
    if not user.has_usable_password():
        del password_form.fields["current"]
    if password_form.is_valid():
        with errors_into(password_form):
            typed = password_form.cleaned_data
            change_password(request, current=typed.get("current", ""), new=typed["new"])
            return _done(request, "Your password is changed, and other browsers are signed out.")
    elif token_form.is_valid():
        token = issue_token(user, **token_form.cleaned_data)
        return redirect_with_secret(request, request.path, token)
    elif sent.get("revoke", "").isdecimal():
        user.tokens.filter(pk=sent["revoke"][:18]).delete()
        return _done(request, "The token is revoked.")
    elif "disconnect" in sent:
        try:
            users.disconnect(user)
            return _done(request, "From now on, only your password signs you in.")
        except InputError as error:
            messages.error(request, str(error))
    context = {
        "password_form": password_form,
        "token_form": token_form,
        "new_token": secret_for(request),
        "tokens": user.tokens.order_by("-id"),
        "is_connected": users.is_connected(user),
    }
    return render_once(request, "accounts/account.html", context)


def _done(request: Any, message: str) -> HttpResponse:
    messages.success(request, message)
    return redirect("accounts:account")
