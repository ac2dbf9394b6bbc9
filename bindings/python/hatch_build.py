"""Tags the wheel for this processor and any Python 3, since it loads its library with ctypes."""

import platform
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class PlatformTag(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        build_data.update(pure_python=False, tag=f"py3-none-linux_{platform.machine()}")
