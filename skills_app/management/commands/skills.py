from pathlib import Path

from skills_app.exchange import bundles, transfer
from skills_app.management.base import ImportingCommand
from skills_app.models import Skill


class Command(ImportingCommand):
    help = "Imports SKILL.md files from a file, folder or zip, or exports them to a folder or zip."

    def plan(self, path: Path) -> list[transfer.Change]:
        return transfer.plan_skills(bundles.read_path(path, transfer.SKILL_FILES), str(path.resolve()))

    def export(self, path: Path, drafts: bool) -> None:
        bundle = transfer.export(Skill.objects.all(), actor=None, drafts=drafts)
        zipped = path.suffix.lower() == ".zip"
        outputs = {path: bundles.as_zip(bundle)} if zipped else {path / n: data for n, data in bundle.items()}
        for file, content in outputs.items():
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(content)
        for name in bundle:
            skill, file = Path(name).parent.name, path if zipped else path / name
            self.report({"name": skill, "change": "exported", "file": str(file)}, f"{skill}: {file}")
