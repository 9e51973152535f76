"""Loads onnxruntime, which runs both the voices and users' stored networks."""

import os
from typing import Any


def load_onnxruntime() -> Any:
    """The module, with its reports of use to its makers turned off. Call this before anything imports it."""
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    return onnxruntime
