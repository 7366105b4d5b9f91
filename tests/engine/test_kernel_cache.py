"""Kernels are compiled once, even where the package's folder cannot be written."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import cogvsa.engine


def test_processes_that_start_together_leave_a_cache_in_the_users_folder(tmp_path):
    kernels = tmp_path / "kernels"
    source = Path(cogvsa.engine.__file__).parent / "kernels"
    shutil.copytree(source, kernels, ignore=shutil.ignore_patterns("__pycache__"))
    (kernels / "__pycache__").touch()  # unlike permissions, a file in the way stops root too
    home = str(tmp_path / "home")
    environment = os.environ | {"HOME": home, "XDG_CACHE_HOME": home, "NUMBA_CACHE_DIR": ""}
    command = [sys.executable, "-c", "from kernels import compiled; compiled.solver()(0, 0, 0)"]

    def messages(count):
        options = {"cwd": tmp_path, "env": environment, "stderr": subprocess.PIPE, "text": True}
        processes = [subprocess.Popen(command, **options) for _ in range(count)]
        printed = "".join(process.communicate()[1] for process in processes)
        assert not any(process.returncode for process in processes), printed
        return printed

    assert "compiling" in messages(2)
    assert "compiling" not in messages(1)
