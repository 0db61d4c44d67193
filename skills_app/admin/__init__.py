"""Importing these modules registers their pages."""

from skills_app.admin import evals, schema, skills  # noqa: F401
