"""The one check of a stored format's version."""

from yiming.errors import InputError


def check_version(source: object, found: object, latest: int) -> int:
    """Return the version that `source` states, if this Yiming reads it.

    `source` names the file or folder in the message. Every version from 1 to `latest` is read.
    """
    if type(found) is not int or found < 1:
        raise InputError(f"{source} states the format {found!r}, which Yiming never wrote")
    if found > latest:
        raise InputError(
            f"{source} is of format {found}, from a later version of Yiming; upgrade Yiming"
        )
    return found
