"""A user's own files. One with obvious geometry becomes a layer at once."""

import hashlib
import json
from collections.abc import Mapping

from django.core.files.uploadedfile import UploadedFile
from django.template.defaultfilters import filesizeformat

from codegen.data import MAX_BYTES, read_file
from team import limits
from workspace.errors import Invalid, TooLarge
from workspace.models import Conversation, Generation, Upload
from workspace.services import geography, sources
from workspace.services.changes import changing, note_in

MAX_UPLOADS = 100
SKIPPED_SHOWN = 50


def add(
    conversation: Conversation, *, file: UploadedFile, choices: Mapping[str, str]
) -> tuple[Upload, Generation | None]:
    """Raises DataError, perhaps with a question, if the file cannot be read as it is."""
    if (file.size or 0) > MAX_BYTES:
        raise TooLarge(f"{file.name} is larger than the limit of {filesizeformat(MAX_BYTES)}.")
    if conversation.uploads.count() >= MAX_UPLOADS:
        raise Invalid(f"A conversation holds at most {MAX_UPLOADS} files. Start a new one.")
    limits.admit(conversation.owner)
    content = file.read()
    dataset = read_file(file.name or "", content, choices)
    facts = {"name": dataset.name, "format": dataset.format, "rows": len(dataset.records)}
    with changing(conversation.id) as conversation:
        upload = conversation.uploads.create(
            content=content,
            choices=choices,
            skipped=dataset.skipped[:SKIPPED_SHOWN],
            skipped_count=len(dataset.skipped),
            summary=dataset.summary(),
            **facts,
        )
        conversation.title = conversation.title or upload.name[:200]
        digest = hashlib.sha256(content).hexdigest()
        note_in(conversation, "upload.added", sha256=digest, **facts)
    geography.remember(upload.id, dataset)
    if (czml := dataset.to_czml()) is None:
        return upload, None
    source = json.dumps(czml, ensure_ascii=False)
    return upload, sources.submit(
        conversation, kind="czml", source=source, origin="upload", words=upload.name
    )
