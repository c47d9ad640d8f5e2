"""A form that changes only what its user changed, however long its page has been open."""

from typing import Any

from django import forms


class ChangeForm(forms.Form):
    """Given `initial` values, it carries them along in hidden fields, to compare the answer with."""

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self.fields |= self.more_fields()
        for field in self.fields.values():
            field.show_hidden_initial = bool(self.initial)

    def more_fields(self) -> dict[str, forms.Field]:
        return {}

    def changes(self) -> dict[str, Any]:
        return {
            name: value
            for name, value in self.cleaned_data.items()
            if self.add_initial_prefix(name) not in self.data or name in self.changed_data
        }
