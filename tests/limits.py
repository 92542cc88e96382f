"""What the provider refuses in a request for its size, its pictures or its shape."""

import base64
import io

from PIL import Image
from pypdf import PdfReader

MOST_BYTES = 32_000_000
MOST_IMAGES = 100
MOST_PAGES = 600
MOST_OPTIONAL_FIELDS = 24
MOST_UNIONS = 16
ALTERNATIVES = {"anyOf", "oneOf", "allOf"}
BOUNDS = {"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "minLength", "maxLength", "maxItems"}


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
    documents = list(media(body["messages"], "document"))
    if any(b"/Encrypt" in document for document in documents):
        return "a document is encrypted"
    if sum(len(PdfReader(io.BytesIO(document)).pages) for document in documents) > MOST_PAGES:
        return "too many pages"
    if any(ALTERNATIVES & set(tool.get("input_schema", ())) for tool in body.get("tools", [])):
        return "a tool's schema has alternatives at its root"
    for message in body["messages"]:
        if message["role"] == "assistant" and message["content"][-1]["type"] in ("thinking", "redacted_thinking"):
            return "a message ends in thinking"
    wanted = body.get("output_config", {}).get("format")
    return format_complaint(wanted["schema"]) if wanted else ""


def format_complaint(schema):
    parts = list(subschemas(schema))
    objects = [part for part in parts if part.get("type") == "object"]
    if any(part.get("additionalProperties") is not False for part in objects):
        return "an object of the format allows more properties"
    if any(BOUNDS & set(part) or part.get("minItems", 0) > 1 for part in parts):
        return "the format has a bound"
    if sum(len(part.get("properties", ())) - len(part.get("required", ())) for part in objects) > MOST_OPTIONAL_FIELDS:
        return "the format has too many optional fields"
    if sum("anyOf" in part for part in parts) > MOST_UNIONS:
        return "the format has too many unions"
    return ""


def subschemas(schema):
    yield schema
    parts = [*schema.get("properties", {}).values(), *schema.get("$defs", {}).values(), *schema.get("anyOf", [])]
    if "items" in schema:
        parts.append(schema["items"])
    for part in parts:
        yield from subschemas(part)
