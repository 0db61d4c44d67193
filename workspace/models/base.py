from typing import Any

from django.db import models


class Row(models.Model):
    class Meta:
        abstract = True

    def change(self, **fields: Any) -> None:
        """Sets these fields and saves them alone."""
        for name, value in fields.items():
            setattr(self, name, value)
        self.save(update_fields=fields)
