"""Recognises the images that models can see, by their first bytes and never by their names."""

from tour.documents.document import Document

_MEDIA_TYPES = {
    b"\x89PNG\r\n": "image/png",
    b"\xff\xd8\xff": "image/jpeg",
    b"GIF87a": "image/gif",
    b"GIF89a": "image/gif",
}
_LAST_PNG_CHUNK = b"IEND"


def render_image(data: bytes) -> Document | None:
    """None if the file is not an image."""
    media_type = _media_type(data)
    if media_type is None:
        return None
    if media_type == "image/png" and _LAST_PNG_CHUNK not in data:
        return Document("binary", warning="is broken and cannot be read (the image is cut short)")
    return Document("image", media_type=media_type)


def _media_type(data: bytes) -> str | None:
    for signature, media_type in _MEDIA_TYPES.items():
        if data.startswith(signature):
            return media_type
    # WebP has the size of the file between the two halves of its signature.
    if data[:4] == b"RIFF" and data[8:12] == b"WEBP":
        return "image/webp"
    return None
