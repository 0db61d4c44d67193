from typing import Any

from django.contrib import admin
from django.db import connection

from editing.forms import EditForm


class EditAdmin(admin.ModelAdmin):
    """For every model that the admin's own forms edit."""

    form: Any = EditForm

    def get_object(self, request: Any, object_id: str, from_field: Any = None) -> Any:
        """Locked, so that of two saves at one moment the second sees the first."""
        if request.method == "POST" and connection.in_atomic_block and object_id.isdecimal():
            self.model._default_manager.select_for_update(no_key=True).filter(pk=object_id).first()
        return super().get_object(request, object_id, from_field)
