import gc
import os

from regteach.startup import start_and_end_quickly

# Tests run side by side, so threads inside BLAS would only compete with each other.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
start_and_end_quickly()
gc.set_threshold(50_000)  # a worker has imported everything, so each collection is slow
