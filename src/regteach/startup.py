"""For regteach's own processes, which spend most of a short run on imports."""

import atexit
import gc
import sys
from typing import Any


def start_and_end_quickly() -> None:
    """Call this before the heavy imports. It is never for a user's own process, or a kernel."""
    # Jupyter imports jsonschema, which spends up to 2 s on this optional package. It checks the
    # "iri" format, which no schema of Jupyter's or nbgrader's uses. None makes it seem absent.
    modules: dict[str, Any] = sys.modules
    modules.setdefault("rfc3987_syntax", None)

    # At exit Python searches all that was imported for garbage: a seventh of a short command.
    atexit.register(gc.freeze)
