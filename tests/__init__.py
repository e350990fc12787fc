import os

# As the command line sets them, before numpy loads: on a busy machine BLAS threads fight ours.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("VECLIB_MAXIMUM_THREADS", "1")
