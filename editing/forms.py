"""An edit form that notices what someone else has changed since it was opened."""

import json
from contextlib import suppress
from typing import Any, cast

from django import forms
from django.http import QueryDict
from django.utils.html import format_html
from django.utils.safestring import SafeString
from django.utils.text import Truncator

OPENED = "opened_with"
#: A field's value as a browser sends it back.
Shown = list[str]


class EditForm(forms.ModelForm):
    """If the row has changed, nothing is saved, and the form comes back with both people's changes.

    Its page must include `opened_input`; the admin's change form does.
    """

    def opened_input(self) -> SafeString:
        return format_html('<input type="hidden" name="{}" value="{}">', OPENED, json.dumps(self._stored()))

    def change(self, **values: Any) -> None:
        """Replaces what was sent, for when the form is shown again."""
        self.data = data = cast(QueryDict, self.data).copy()
        for name, value in values.items():
            data.setlist(name, value if isinstance(value, list) else [value])

    def clean(self) -> Any:
        opened, notes = self._opened(), []
        for name, stored in self._stored().items():
            sent = _shown(self.fields[name], self[name].data)
            if opened.get(name, stored) == stored or sent == stored:
                continue
            notes.append(f"“{self[name].label}” is now {self._in_words(name, stored)}")
            if sent == opened[name]:
                self.change(**{name: stored})
            else:
                notes[-1] += ", and you changed it too: the form shows yours"
        if notes:
            message = (
                f"Someone else changed this after you opened it, so nothing was saved. {'. '.join(notes)}. "
                "The form has their changes and yours. Check it, and save again."
            )
            self.add_error(None, message)
        return super().clean()

    def _opened(self) -> dict[str, Shown]:
        with suppress(ValueError, TypeError, RecursionError):
            return dict(json.loads(self.data.get(OPENED, "{}")))
        return {}

    def _stored(self) -> dict[str, Shown]:
        return {
            bound.name: _shown(bound.field, bound.field.prepare_value(bound.initial))
            for bound in self
            if self.instance.pk
            and not bound.is_hidden
            and not isinstance(bound.field.widget, forms.PasswordInput)
        }

    def _in_words(self, name: str, value: Shown) -> str:
        widget = self.fields[name].widget
        if isinstance(widget, forms.CheckboxInput):
            return "on" if value else "off"
        labels = {str(key): str(label) for key, label in getattr(widget, "choices", ())}
        words = ", ".join(labels.get(each, each) for each in value) or labels.get("")
        return f"“{Truncator(words).chars(300)}”" if words else "empty"


def _shown(field: forms.Field, value: Any) -> Shown:
    if isinstance(field.widget, forms.CheckboxInput):
        return ["on"] if value else []
    values = value if isinstance(value, list) else [value]
    return sorted(
        filter(None, ("\n".join(str(each).splitlines()).strip() for each in values if each is not None))
    )
