from typing import Any

from django.contrib import admin
from django.db import connection

from editing.forms import EditForm


class EditAdmin(admin.ModelAdmin):
    """The base for every model that is edited through the admin's own forms."""

    form: Any = EditForm

    def get_object(self, request: Any, object_id: str, from_field: Any = None) -> Any:
        """Locks the row, so that the second of two simultaneous saves sees the first."""
        if request.method == "POST" and connection.in_atomic_block and object_id.isdecimal():
            self.model._default_manager.select_for_update(no_key=True).filter(pk=object_id).first()
        return super().get_object(request, object_id, from_field)
