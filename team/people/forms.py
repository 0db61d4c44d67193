from django import forms
from django.contrib.auth.forms import PasswordChangeForm
from django.http import HttpRequest

from team.people.logins import Guess


class PasswordForm(PasswordChangeForm):
    """Throttled like a login, or an unattended browser could be used to guess the password."""

    def __init__(self, request: HttpRequest, *args: object) -> None:
        super().__init__(request.user, *args, label_suffix="")  # type: ignore[arg-type]
        self.guess = Guess(request, request.user.get_username())
        self.fields["old_password"].widget.attrs.pop("autofocus")
        shorten_help(self)

    def clean_old_password(self) -> str:
        self.guess.begin()
        password = super().clean_old_password()
        self.guess.succeed()
        return password


class TokenForm(forms.Form):
    name = forms.CharField(label="What the token is for", label_suffix="", max_length=100)


def shorten_help(form: forms.BaseForm) -> None:
    form.fields["new_password1"].help_text = "At least 8 characters, and not a common password."
    form.fields["new_password2"].help_text = ""
    form.fields["new_password2"].label = "New password again"
