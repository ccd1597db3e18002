"""The wheel's build hook: bundle the page, and put it and the templates inside the package."""

import runpy
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class BundleHook(BuildHookInterface):  # type: ignore[misc]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        root = Path(self.root)
        dist = runpy.run_path(str(root / "scripts" / "bundle.py"))["bundle"]()
        if version != "editable":
            build_data["force_include"][str(dist)] = "descent_lab/static/dist"
            build_data["force_include"][str(root / "templates")] = "descent_lab/templates"
