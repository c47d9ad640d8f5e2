"""Django's forms for passwords, with guesses limited and names in lower case."""

from typing import Any

from django.contrib.auth import forms
from django.contrib.auth.models import User
from django.http import HttpRequest

from apps.projects.rate_limits.passwords import guess

PASSWORD_ADVICE = "At least 12 characters. A few unrelated words do well."


class SignInForm(forms.AuthenticationForm):
    error_messages = {"invalid_login": "The username or the password is wrong."}

    def clean_username(self) -> str:
        return str(self.cleaned_data["username"]).lower()

    def clean(self) -> dict[str, Any]:
        if self.errors or self.request is None:
            return self.cleaned_data
        with guess(self.request, self.cleaned_data["username"]):
            return super().clean()


class SignUpForm(forms.BaseUserCreationForm):  # type: ignore[type-arg]
    password1, password2 = forms.SetPasswordMixin.create_password_fields(label2="Password again")
    password1.help_text, password2.help_text = PASSWORD_ADVICE, ""

    class Meta(forms.BaseUserCreationForm.Meta):  # type: ignore[misc, name-defined]
        help_texts = {"username": "Letters, digits and @ . + - _"}

    def clean_username(self) -> str:
        return str(self.cleaned_data["username"]).lower()


class NewPasswordForm(forms.SetPasswordForm):  # type: ignore[type-arg]
    new_password1, new_password2 = forms.SetPasswordMixin.create_password_fields(
        "New password", "New password again"
    )
    new_password1.help_text, new_password2.help_text = PASSWORD_ADVICE, ""


class ChangePasswordForm(NewPasswordForm, forms.PasswordChangeForm):
    def __init__(self, request: HttpRequest, user: User, data: Any) -> None:
        super().__init__(user, data)
        self.request = request

    def clean_old_password(self) -> str:
        with guess(self.request, self.user.get_username()):
            return super().clean_old_password()
