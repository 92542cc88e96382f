"""What the provider refuses in a request for its size, its pictures or its shape."""

import base64
import io

from PIL import Image

MOST_BYTES = 32_000_000
MOST_IMAGES = 100


def media(value, kind):
    """The bytes of each image, or each document."""
    if isinstance(value, dict) and value.get("type") == kind:
        yield base64.b64decode(value["source"]["data"])
    elif isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from media(part, kind)


def complaint(body, size):
    if size > MOST_BYTES:
        return "the request is too large"
    images = list(media(body["messages"], "image"))
    if len(images) > MOST_IMAGES:
        return "too many images"
    longest_side = 2000 if len(images) > 20 else 8000
    if any(max(Image.open(io.BytesIO(image)).size) > longest_side for image in images):
        return "an image is too large"
    if any(b"/Encrypt" in document for document in media(body["messages"], "document")):
        return "a document is encrypted"
    for message in body["messages"]:
        if message["role"] == "assistant" and message["content"][-1]["type"] in ("thinking", "redacted_thinking"):
            return "a message ends in thinking"
    return ""
