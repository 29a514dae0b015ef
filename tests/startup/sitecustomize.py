"""Imported at the start of each Python process that a test runs."""

import atexit
import gc

# A sixth of a small build's time goes to freeing its objects one by one as Python exits.
atexit.register(gc.freeze)
