from pathlib import Path

from skills_app import schemas
from skills_app.exchange import bundles, transfer
from skills_app.management.base import ImportingCommand


class Command(ImportingCommand):
    help = "Imports the CZML schema from one file or the official folder or its zip, or exports it to a file."

    def plan(self, path: Path) -> list[transfer.Change]:
        return transfer.plan_schema(bundles.read_path(path, transfer.SCHEMA_FILES), str(path.resolve()))

    def export(self, path: Path, drafts: bool) -> None:
        path.write_bytes(transfer.export_schema(drafts=drafts))
        self.report(
            {"name": schemas.NAME, "change": "exported", "file": str(path)}, f"{schemas.NAME}: {path}"
        )
