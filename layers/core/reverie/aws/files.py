"""Export files in S3."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import TYPE_CHECKING

from botocore.exceptions import ClientError

from reverie.aws.clients import error_code, reporting_outages
from reverie.errors import Unavailable

if TYPE_CHECKING:
    from mypy_boto3_s3 import S3Client
    from mypy_boto3_s3.type_defs import CompletedPartTypeDef

LINK_SECONDS = 15 * 60
# Each piece of an upload but the last must be 5 MiB or more. Our parts have any size, so they are regrouped.
PIECE_BYTES = 8 * 1024 * 1024
_BUCKET = "The export bucket"


class S3Files:
    def __init__(self, client: S3Client, bucket: str) -> None:
        self._client = client
        self._bucket = bucket

    def put_part(self, name: str, number: int, data: bytes) -> None:
        with reporting_outages(_BUCKET):
            self._client.put_object(Bucket=self._bucket, Key=f"{_parts_prefix(name)}{number}", Body=data)

    def join(self, name: str, parts: Iterable[int]) -> None:
        with reporting_outages(_BUCKET):
            try:
                self._upload(_file_key(name), self._pieces(name, parts))
            except ClientError as error:
                if error_code(error) != "NoSuchKey":
                    raise
                # Parts go only once the file is whole, so another run has made it, or else this raises.
                self._client.head_object(Bucket=self._bucket, Key=_file_key(name))
            self._drop_parts(name)

    def url(self, name: str) -> str:
        target = {
            "Bucket": self._bucket,
            "Key": _file_key(name),
            "ResponseContentType": "application/x-ndjson",
            "ResponseContentDisposition": 'attachment; filename="reverie-export.jsonl"',
            "ResponseCacheControl": "no-store",
        }
        with reporting_outages(_BUCKET):
            return self._client.generate_presigned_url("get_object", target, LINK_SECONDS)

    def delete(self, name: str) -> None:
        with reporting_outages(_BUCKET):
            self._drop_parts(name)
            self._client.delete_object(Bucket=self._bucket, Key=_file_key(name))

    def _pieces(self, name: str, parts: Iterable[int]) -> Iterator[bytes]:
        """The last is short, and may be empty."""
        piece = bytearray()
        for number in parts:
            part = self._client.get_object(Bucket=self._bucket, Key=f"{_parts_prefix(name)}{number}")
            for chunk in part["Body"].iter_chunks(PIECE_BYTES // 8):
                piece += chunk
                if len(piece) >= PIECE_BYTES:
                    yield bytes(piece)
                    piece.clear()
        yield bytes(piece)

    def _upload(self, key: str, pieces: Iterator[bytes]) -> None:
        client, bucket, first = self._client, self._bucket, next(pieces)
        if len(first) < PIECE_BYTES:
            client.put_object(Bucket=bucket, Key=key, Body=first)
            return
        upload = client.create_multipart_upload(Bucket=bucket, Key=key)["UploadId"]
        try:
            sent: list[CompletedPartTypeDef] = []
            for number, piece in enumerate(filter(None, chain([first], pieces)), 1):
                reply = client.upload_part(
                    Bucket=bucket, Key=key, UploadId=upload, PartNumber=number, Body=piece
                )
                sent.append({"PartNumber": number, "ETag": reply["ETag"]})
            client.complete_multipart_upload(
                Bucket=bucket, Key=key, UploadId=upload, MultipartUpload={"Parts": sent}
            )
        except Exception:
            client.abort_multipart_upload(Bucket=bucket, Key=key, UploadId=upload)
            raise

    def _drop_parts(self, name: str) -> None:
        # A page has 1,000 keys at most, which is as many as one call deletes.
        pages = self._client.get_paginator("list_objects_v2")
        for page in pages.paginate(Bucket=self._bucket, Prefix=_parts_prefix(name)):
            if found := page.get("Contents"):
                reply = self._client.delete_objects(
                    Bucket=self._bucket,
                    Delete={"Objects": [{"Key": each["Key"]} for each in found], "Quiet": True},
                )
                if refused := reply.get("Errors"):
                    raise Unavailable(f"{_BUCKET} kept part of a file ({refused[0]['Code']}).")


def _file_key(name: str) -> str:
    return f"files/{name}"


def _parts_prefix(name: str) -> str:
    return f"parts/{name}/"
