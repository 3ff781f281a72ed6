"""Every exception that Yiming raises on purpose. A message is one line: cause, then cure."""

import importlib.util


class YimingError(Exception):
    """A failure that is not the user's mistake, such as a server that is down. Exit status 1.

    >>> issubclass(InputError, YimingError)  # So one except clause catches both.
    True
    """


class InputError(YimingError):
    """Bad input or usage. Exit status 2.

    >>> import yiming
    >>> yiming.translate_file("missing.csv", "out.csv")
    Traceback (most recent call last):
    yiming.errors.InputError: ...missing.csv...
    """


def require_extra(extra: str, *modules: str) -> None:
    """Stop with the install command unless the modules of an optional extra are present."""
    missing = [module for module in modules if importlib.util.find_spec(module) is None]
    if missing:
        raise InputError(
            f"this needs {', '.join(missing)}; "
            f"run pip install '.[{extra}]' in a clone of Yiming to add the {extra} extra"
        )
