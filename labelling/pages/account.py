from django import forms
from django.contrib import messages
from django.contrib.auth import update_session_auth_hash
from django.contrib.auth.decorators import login_required
from django.contrib.auth.models import User
from django.http import HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from core.fields import max_length_of
from labelling.access import UserRequest
from labelling.actions.accounts import change_password
from labelling.actions.tokens import create_token, revoke_token
from labelling.models.token import Token
from labelling.pages.forms import Form, failures_on
from labelling.selectors.projects import projects_of


def _password(label: str, autocomplete: str) -> forms.CharField:
    return forms.CharField(
        label=label, strip=False, widget=forms.PasswordInput({"autocomplete": autocomplete})
    )


class PasswordForm(Form):
    old = _password("Current password", "current-password")
    new = _password("New password", "new-password")
    again = _password("The same again", "new-password")

    def clean_again(self) -> None:
        if self.cleaned_data["again"] != self.cleaned_data.get("new"):
            raise forms.ValidationError("The two new passwords differ.")


class TokenForm(Form):
    name = forms.CharField(label="What it is for", max_length=max_length_of(Token, "name"))

    def __init__(self, data: QueryDict | None, user: User) -> None:
        super().__init__(data)
        self.fields["project"] = forms.ModelChoiceField(
            projects_of(user), label="It opens", required=False, empty_label="Everything that you can"
        )


@login_required
@never_cache
def account(request: UserRequest) -> HttpResponse:
    user, secret = request.user, None
    password = PasswordForm(request.POST if "old" in request.POST else None)
    if password.is_valid():
        with failures_on(password):
            old, new = password.cleaned_data["old"], password.cleaned_data["new"]
            change_password(user=user, old=old, new=new, address=request.META.get("REMOTE_ADDR", ""))
            update_session_auth_hash(request, user)
            messages.success(request, "Your password is changed, and you are logged out everywhere else.")
            return redirect("account")
    token = TokenForm(request.POST if "name" in request.POST else None, user)
    if token.is_valid():
        secret, token = create_token(user=user, **token.cleaned_data), TokenForm(None, user)
    tokens = user.tokens.select_related("project").order_by("pk")
    context = {"password_form": password, "token_form": token, "tokens": tokens, "secret": secret}
    return render(request, "labelling/accounts/account.html", context)


@login_required
@require_POST
def revoke(request: UserRequest, pk: int) -> HttpResponse:
    revoke_token(user=request.user, token_id=pk)
    messages.success(request, "The token is revoked.")
    return redirect("account")


urlpatterns = [
    path("account/", account, name="account"),
    path("account/tokens/<int:pk>/revoke/", revoke, name="token-revoke"),
]
