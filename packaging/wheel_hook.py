"""Fills the wheel with what scripts/install installs.

The executable goes in as a script, so that pip puts it on PATH as it is: `shmemtune exec` runs in
every rank, and must not wait for Python to start.
"""

import os
import platform
import shutil
import subprocess
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class WheelHook(BuildHookInterface):  # type: ignore[type-arg]  # They vary by release.
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        stage = Path(self.root, "build", "wheel")
        shutil.rmtree(stage, ignore_errors=True)
        # pip hides a prompt for a password, and its PYTHONPATH would reach apt's own scripts.
        environment = {**os.environ, "SHMEMTUNE_NO_SUDO": "1"}
        environment.pop("PYTHONPATH", None)
        if subprocess.call([Path(self.root, "scripts", "install"), stage], env=environment) != 0:
            raise SystemExit("shmemtune was not built; the cause is above.")

        # A static executable needs no C library, so it suits systems with either.
        systems = ("manylinux_2_17", "manylinux2014", "musllinux_1_1")
        build_data["tag"] = "py3-none-" + ".".join(f"{s}_{platform.machine()}" for s in systems)
        build_data["pure_python"] = False
        build_data["shared_scripts"] = {str(stage / "bin" / "shmemtune"): "shmemtune"}
        build_data["shared_data"] = {
            str(path): str(path.relative_to(stage))
            for path in (stage / "share").rglob("*")
            if path.is_file()
        }
