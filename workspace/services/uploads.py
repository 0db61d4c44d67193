"""A user's own files. One with obvious geometry becomes a layer at once."""

from collections.abc import Mapping

from django.core.files.uploadedfile import UploadedFile

from codegen import workers
from codegen.data import MAX_BYTES
from codegen.data.stored import describe
from storage.models import Content
from team import limits
from workspace.errors import Invalid, TooLarge
from workspace.models import Conversation, Generation, Upload
from workspace.services import geography, sources
from workspace.services.changes import changing, note_in

MAX_UPLOADS = 100


def add(
    conversation: Conversation, *, file: UploadedFile, choices: Mapping[str, str]
) -> tuple[Upload, Generation | None]:
    """Raises DataError, perhaps with a question, if the file cannot be read as it is."""
    if (file.size or 0) > MAX_BYTES:
        raise TooLarge(f"{file.name} is larger than the limit of {MAX_BYTES // 10**6} MB.")
    if conversation.uploads.count() >= MAX_UPLOADS:
        raise Invalid(f"A conversation holds at most {MAX_UPLOADS} files. Start a new one.")
    limits.admit(conversation.owner)
    data = file.read()
    upload = Upload(name=file.name or "", content=Content.of(data), size=len(data), choices=choices)
    found = workers.run(describe, geography.stored_file(upload), data)
    upload.format, upload.rows, upload.summary = found.format, found.rows, found.summary
    upload.skipped, upload.skipped_count = found.skipped, found.skipped_count
    with changing(conversation.id) as conversation:
        upload.content.store()
        upload.conversation = conversation
        upload.save(force_insert=True)
        conversation.title = conversation.title or upload.name[:200]
        facts = {"name": upload.name, "format": upload.format, "rows": upload.rows}
        note_in(conversation, "upload.added", sha256=upload.content_id, **facts)
    if found.layer is None:
        return upload, None
    return upload, sources.submit(
        conversation, kind="czml", source=found.layer, origin="upload", words=upload.name
    )
