from typing import Any

from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect

from skills_app.admin.documents import DocumentAdmin
from skills_app.admin.forms import SchemaForm
from skills_app.exchange import transfer
from skills_app.models import CzmlSchema


@admin.register(CzmlSchema)
class SchemaAdmin(DocumentAdmin):
    editor_form = SchemaForm
    file_pattern = transfer.SCHEMA_FILES
    plan = staticmethod(transfer.plan_schema)

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        return redirect(self.url("history", get_object_or_404(CzmlSchema).pk))

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False
