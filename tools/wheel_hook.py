"""Builds the assets before a wheel is packed, so that installing it needs no Node."""

import subprocess
import sys
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class AssetHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        subprocess.run([sys.executable, "tools/bootstrap.py", "--assets-only"], cwd=self.root, check=True)
