from pathlib import Path

from skills_app import bundles, schemas, transfer
from skills_app.management.base import ImportingCommand


class Command(ImportingCommand):
    help = "Imports the CZML schema from one file or the official folder or its zip, or exports it to a file."

    def plan(self, path: Path) -> list[transfer.Change]:
        return transfer.plan_schema(bundles.read_path(path, transfer.SCHEMA_FILES))

    def export(self, path: Path, drafts: bool) -> None:
        schema = schemas.document()
        path.write_bytes((schema.latest if drafts else schema.published).as_text().encode())
        self.report({"name": schema.name, "change": "exported", "file": str(path)}, f"{schema.name}: {path}")
