"""Language and embedding models: protocols, providers and prices."""

import os

# ONNX Runtime reports to Microsoft as it loads, before any call could turn that off.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
