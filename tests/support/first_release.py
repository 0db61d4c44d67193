"""Fills an empty database as release 0.1.0 would have. Run it with an installation's settings."""

import os

import django
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from tests.support.samples import POINT
from tests.support.server import PASSWORD

CONVERSATION = "00000000-0000-0000-0000-00000000000c"
LAYERS = [f"00000000-0000-0000-0000-00000000000{number}" for number in (1, 2, 3, 4)]


def scene(count):
    return [{"layer": id, "version": id, "visible": True} for id in LAYERS[:count]]


def fill():
    from django.contrib.auth.hashers import make_password

    executor = MigrationExecutor(connection)
    others = [node for node in executor.loader.graph.leaf_nodes() if node[0] != "workspace"]
    model = executor.migrate([*others, ("workspace", "0001_initial")]).apps.get_model
    owner = model("auth.User").objects.create(username="ada", password=make_password(PASSWORD))
    stacks = {"undo": [scene(0), scene(1)], "redo": [scene(4), scene(3)], "can_undo": True, "can_redo": True}
    conversation = model("workspace.Conversation").objects.create(
        id=CONVERSATION, owner=owner, revision=1, scene=scene(2), **stacks
    )
    for id in LAYERS:
        conversation.generations.create(
            id=id, layer=id, revision=1, kind="script", status="verified", source=POINT, artifact=POINT
        )


if __name__ == "__main__":
    os.environ["DJANGO_SETTINGS_MODULE"] = "config.settings"
    django.setup()
    fill()
