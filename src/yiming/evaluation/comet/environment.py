"""COMET's own Python environment: it needs older NumPy and transformers than Yiming does."""

import hashlib
import os
import shutil
import subprocess
import sys
import sysconfig
from importlib.metadata import distribution
from pathlib import Path

from yiming.errors import InputError, YimingError, require_extra
from yiming.machine import cache_folder
from yiming.progress import log

# Its torchmetrics imports pkg_resources, which later setuptools lack.
_REQUIREMENTS = ("unbabel-comet==2.2.7", "setuptools<81")


def comet_python() -> Path:
    """The interpreter named by YIMING_COMET_PYTHON, or one that is set up on first use."""
    if given := os.environ.get("YIMING_COMET_PYTHON"):
        if not (found := shutil.which(given)):
            raise InputError(f"YIMING_COMET_PYTHON is {given}, which is no program; correct it")
        return Path(found)
    if sys.version_info >= (3, 13):
        raise InputError(
            "COMET needs NumPy 1, which has no builds for Python 3.13 and later; install "
            "unbabel-comet under Python 3.12 and name that python in YIMING_COMET_PYTHON"
        )
    require_extra("models", "torch", "filelock")
    from filelock import FileLock

    torch = distribution("torch")
    identity = repr((_REQUIREMENTS, sys.version, torch.version, str(torch.locate_file(""))))
    folder = cache_folder() / "comet" / hashlib.sha256(identity.encode()).hexdigest()[:12]
    paths = sysconfig.get_paths("venv", {"base": str(folder), "platbase": str(folder)})
    python = Path(paths["scripts"], "python")
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{folder}.lock"):
        if not (folder / "ready").exists():
            log.info("installing COMET in %s; this happens once", folder)
            _run(sys.executable, "-m", "venv", "--clear", folder)
            requirements = [*_REQUIREMENTS, *_lend_torch(Path(paths["purelib"]))]
            _run(python, "-I", "-m", "pip", "install", "--no-compile", *requirements)
            (folder / "ready").touch()
    return python


def _lend_torch(packages: Path) -> list[str]:
    """Link to Yiming's PyTorch, and return the requirement that keeps pip from replacing it.

    On Linux pip would choose a CUDA build of several gigabytes, GPU or not.
    """
    if sys.platform != "linux":
        return []
    torch = distribution("torch")
    for name in {file.parts[0] for file in torch.files or ()} - {".."}:
        (packages / name).symlink_to(str(torch.locate_file(name)))
    return [f"torch=={torch.version}"]


def _run(*command: str | Path) -> None:
    done = subprocess.run(command, capture_output=True, check=False)
    if done.returncode:
        raise YimingError(
            f"cannot install COMET ({last_line(done.stderr or done.stdout)}); install "
            "unbabel-comet in any environment and name its python in YIMING_COMET_PYTHON"
        )


def last_line(output: bytes) -> str:
    """The line in which a failed program gives its reason."""
    return output.decode(errors="replace").strip().rpartition("\n")[2]
