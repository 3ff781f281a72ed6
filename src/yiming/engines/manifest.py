"""`yiming.json`, which says what a model folder holds."""

import json
from pathlib import Path
from typing import Any

from yiming.errors import InputError
from yiming.versions import check_version

FORMAT = 2
"""Format 2 added hints, stored answers and countries that share one language."""
_NAME = "yiming.json"


def read_manifest(folder: Path) -> dict[str, Any]:
    try:
        manifest: dict[str, Any] = json.loads((folder / _NAME).read_text(encoding="utf-8"))
        version = manifest["format"]
    except (OSError, ValueError, KeyError, TypeError):
        raise InputError(
            f"{folder} has no readable {_NAME}; give a folder that `yiming train` made"
        ) from None
    check_version(folder, version, FORMAT)
    return manifest


def damaged(folder: Path, error: Exception) -> InputError:
    return InputError(f"the model in {folder} is damaged ({error}); copy or train it again")


def write_manifest(folder: Path, kind: str, **fields: Any) -> None:
    text = json.dumps({"format": FORMAT, "kind": kind, **fields}, indent=2, ensure_ascii=False)
    (folder / _NAME).write_text(text + "\n", encoding="utf-8")
