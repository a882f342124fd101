"""What goes into each layer. Versions come from requirements.lock.

A function may have five layers, and one that streams spends its fifth on Lambda Web Adapter.
"""

from typing import NamedTuple

MODEL_FOLDER = "models/all-MiniLM-L6-v2"
"""Where the `models` layer keeps the built-in embedder. Lambda unpacks layers into /opt."""


class Libraries(NamedTuple):
    description: str
    requirements: tuple[str, ...]
    unused: tuple[str, ...] = ()
    """Patterns of files and folders to leave out."""


CORE = "core"
"""Reverie's own code. It is apart from the libraries, so that a release uploads only a few megabytes."""

LIBRARIES = {
    "base": Libraries(
        "AWS clients, Powertools, validation and redaction",
        (
            "aws-lambda-powertools[tracer]",
            "boto3",
            "msgspec",
            "phonenumberslite",
            "pydantic",
            "pystemmer",
            "python-stdnum",
            "starlette",
            "uvicorn",
        ),
    ),
    "search": Libraries(
        "Ranking, and the OpenSearch client",
        ("numpy", "opensearch-py"),
        ("numpy/**/tests", "numpy/f2py", "numpy/_core/include", "numpy/**/*.a"),
    ),
    "models": Libraries(
        "The built-in embedder, and clients for language models",
        ("aws-bedrock-token-generator", "genai-prices", "httpx2", "onnxruntime", "openai", "tokenizers"),
        (
            # The Python module has the whole runtime linked in. This copy is for programs in C.
            "onnxruntime/capi/libonnxruntime.so*",
            "onnxruntime/datasets",
            "onnxruntime/quantization",
            "onnxruntime/tools",
            "onnxruntime/transformers",
        ),
    ),
}
"""In order: a layer leaves out whatever the ones before it hold, so it works only beside them."""

NEVER_IMPORTED = ("flatbuffers", "huggingface-hub", "opensearch-protobufs", "protobuf")
"""Dependencies of the libraries above that serve downloads, model conversion and gRPC."""

AWS_SERVICES = ("dynamodb", "kms", "s3", "secretsmanager", "sqs", "stepfunctions", "sts", "xray")
"""botocore keeps only these of its 400 services, since it reads every one's addresses to make a client."""


def layers_up_to(last: str) -> list[str]:
    names = list(LIBRARIES)
    return [*names[: names.index(last) + 1], CORE]
