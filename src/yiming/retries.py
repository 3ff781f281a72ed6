"""How long a web server wants its client to wait."""

import email.utils
import re
import time
from collections.abc import Mapping


def retry_after(headers: Mapping[str, str]) -> float:
    """The seconds for which a response's headers ask for a pause; 0 if they do not say."""
    text = headers.get("retry-after", "")
    if (milliseconds := headers.get("retry-after-ms", "")).isdecimal():
        return int(milliseconds) / 1000
    if re.fullmatch(r"[0-9]+(\.[0-9]+)?", text):
        return float(text)
    date = email.utils.parsedate_tz(text)
    return max(0.0, email.utils.mktime_tz(date) - time.time()) if date else 0.0
