"""On SQLite, a full-text index over the search terms, which triggers keep in step."""

from django.db import migrations

ADD = "INSERT INTO audit_search (rowid, terms) VALUES (new.seq, new.terms);"
DROP = "INSERT INTO audit_search (audit_search, rowid, terms) VALUES ('delete', old.seq, old.terms);"
STATEMENTS = [
    "CREATE VIRTUAL TABLE audit_search USING fts5"
    "(terms, content=audit_searchtext, content_rowid=seq, tokenize=ascii, detail=none, columnsize=0)",
    f"CREATE TRIGGER audit_search_insert AFTER INSERT ON audit_searchtext BEGIN {ADD} END",
    f"CREATE TRIGGER audit_search_delete AFTER DELETE ON audit_searchtext BEGIN {DROP} END",
    f"CREATE TRIGGER audit_search_update AFTER UPDATE ON audit_searchtext BEGIN {DROP} {ADD} END",
]


def create(apps, editor):
    if editor.connection.vendor == "sqlite":
        for statement in STATEMENTS:
            editor.execute(statement)


def drop(apps, editor):
    if editor.connection.vendor == "sqlite":
        for trigger in ("insert", "delete", "update"):
            editor.execute(f"DROP TRIGGER audit_search_{trigger}")
        editor.execute("DROP TABLE audit_search")


class Migration(migrations.Migration):
    dependencies = [("audit", "0001_initial")]
    operations = [migrations.RunPython(create, drop)]
