"""The command line: a translation to and from `Project`."""

import gc

# A short run has little to collect, and this comes before the imports that take half of it.
gc.set_threshold(200_000)
