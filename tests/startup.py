"""A pytest plugin that makes each worker start sooner. It is loaded before anything of the product is."""

import gc
import os
import sys

# A container often forbids bytecode files. Every worker and every command would then compile all our source.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
sys.dont_write_bytecode = False

# The SDKs make thousands of classes, which each collection of garbage would walk.
gc.set_threshold(100_000)


def pytest_collection_finish():
    gc.freeze()
