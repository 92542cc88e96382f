"""A saved email as text: its headers, its body, and the names of its attachments."""

import codecs
import email
import email.policy
from collections.abc import Iterator
from contextlib import suppress
from email.message import EmailMessage
from itertools import count

from tour.documents.document import Document
from tour.documents.html import render_html
from tour.documents.limits import join_within_limit
from tour.schema.encoding import decode
from tour.schema.text import distinct, one_line, some, word_count

_HEADERS = ("From", "Reply-To", "To", "Cc", "Bcc", "Date", "Subject")
_BODY_TYPES = ("text/plain", "text/html")
_LEAST_HTML_SHARE = 0.5  # of the words of the plain form
# Mail programs declare the first, and use the second.
_SUPERSETS = {"iso-8859-1": "cp1252", "gb2312": "gb18030", "shift_jis": "cp932", "ks_c_5601-1987": "cp949"}


def render_mail(data: bytes, encoding: str) -> Document | None:
    """None if the file has none of an email's headers."""
    message = email.message_from_bytes(data.removeprefix(codecs.BOM_UTF8), policy=email.policy.default)
    if not any(name in message for name in (*_HEADERS, "Content-Type")):
        return None
    reader = _MailReader(encoding)
    text = join_within_limit(reader.message_lines(message))
    notes = distinct(reader.notes)
    if reader.attachments:
        notes.append(f"has attachments, which are not read ({some(reader.attachments, 5)}); save them as materials")
    return Document("rendered", text, notes=tuple(notes))


class _MailReader:
    def __init__(self, encoding: str) -> None:
        self.attachments: list[str] = []
        self.notes: list[str] = []
        self._encoding = encoding
        self._numbers = count(1)

    def message_lines(self, message: EmailMessage) -> Iterator[str]:
        yield f"[message {next(self._numbers)}]"
        for name in _HEADERS:
            for value in message.get_all(name, []):
                yield f"{name}: {' '.join(value.split())}"
        forwarded: list[EmailMessage] = []
        for part in self._shown_parts(message):
            yield ""
            if part.get_content_type() == "message/rfc822":
                forwarded.append(part.get_content())
                yield "(attachment: an email, which is shown below)"
            elif part.get_content_type() in _BODY_TYPES and not part.is_attachment():
                yield self._body(part).strip("\r\n")
            else:
                name = one_line(part.get_filename() or part.get_content_type())
                self.attachments.append(name)
                yield f"(attachment: {name})"
        for inner in forwarded:
            yield from self.message_lines(inner)

    def _shown_parts(self, part: EmailMessage) -> list[EmailMessage]:
        """Each part that holds no others."""
        if part.get_content_maintype() != "multipart" or not part.is_multipart():
            return [part]
        children = [child for child in part.iter_parts() if isinstance(child, EmailMessage)]
        leaves = [leaf for child in children for leaf in self._shown_parts(child)]
        if part.get_content_subtype() == "alternative":
            return self._without_repeats(leaves)
        return leaves

    def _without_repeats(self, forms: list[EmailMessage]) -> list[EmailMessage]:
        """A mail program shows the HTML form of a body. The plain one is kept too if it says much more."""
        plain = [form for form in forms if _is_body(form, "text/plain")]
        plain_words = sum(word_count(self._body(form)) for form in plain)
        html_words = sum(word_count(self._body(form)) for form in forms if _is_body(form, "text/html"))
        if html_words < plain_words * _LEAST_HTML_SHARE:
            return forms
        return [form for form in forms if form not in plain]

    def _body(self, part: EmailMessage) -> str:
        content = part.get_payload(decode=True)
        assert isinstance(content, bytes)
        text = self._text_of(content, part.get_content_charset("us-ascii"))
        if part.get_content_subtype() == "html":
            return render_html(text).text
        return text

    def _text_of(self, content: bytes, charset: str) -> str:
        """A body that is not what its header declares is read like a file, which declares nothing."""
        with suppress(LookupError, ValueError):
            return content.decode(_SUPERSETS.get(charset, charset))
        decoded = decode(content, self._encoding)
        if decoded is None:
            self.notes.append("has a body that is not text")
            return ""
        self.notes += decoded.notes
        return decoded.text


def _is_body(part: EmailMessage, content_type: str) -> bool:
    return part.get_content_type() == content_type and not part.is_attachment()
