"""Keras and TensorFlow, loaded without their notices. That takes seconds, so only training imports this."""

import os
from pathlib import Path

os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")

# The notice about oneDNN is written by C++ before that level is read, and Airflow would show it as an error.
_stderr = os.dup(2)
try:
    with Path(os.devnull).open("w") as _nowhere:
        os.dup2(_nowhere.fileno(), 2)
    import keras
    import tensorflow as tf
finally:
    os.dup2(_stderr, 2)
    os.close(_stderr)

__all__ = ["keras", "tf"]
