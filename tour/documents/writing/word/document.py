"""Makes the Word file of a reply."""

from markdown_it.token import Token

from tour.documents.word.elements import W
from tour.documents.writing.errors import CannotWrite
from tour.documents.writing.replies import ReplyToConvert
from tour.documents.writing.word.body import BodyWriter, bookmarks_of
from tour.documents.writing.word.dialect import parse, without_page_markers
from tour.documents.writing.word.nodes import add_paragraph
from tour.documents.writing.word.notes import NoteWriter
from tour.documents.writing.word.numbering import WordNumbering
from tour.documents.writing.word.package import WordPackage
from tour.documents.writing.word.pictures import WordPictures
from tour.documents.writing.word.references import LinkReferences
from tour.documents.writing.word.styles import StyleIds
from tour.documents.writing.word.text import TextWriter
from tour.schema.encoding import LINE_END


def write_word(reply: ReplyToConvert) -> bytes:
    """Raises CannotWrite."""
    text = without_page_markers(LINE_END.sub("\n", reply.text.removeprefix("\ufeff")))
    tokens = parse(text)
    package = WordPackage(reply.like)
    styles = StyleIds(package)
    notes = NoteWriter(tokens, package, styles)
    pictures = WordPictures(reply, package)
    writer = TextWriter(styles, notes, LinkReferences(tokens), pictures, package.main, bookmarks_of(tokens))
    numbering = WordNumbering(package.part_of_kind("numbering").element)
    body = BodyWriter(tokens, text.split("\n"), package, writer, numbering)

    body.write()
    _write_notes(body)
    _write_margins(tokens, package, writer)
    _write_unused_definitions(body)
    numbering.write()
    if next(package.body.iter("{*}t", W + "drawing"), None) is None:
        raise CannotWrite("it holds no text")
    return package.saved()


def _write_notes(body: BodyWriter) -> None:
    """A note that nothing refers to stays where it was written, as text."""
    notes = body.writer.notes
    for position, paragraph in body.places_of_notes.items():
        token = body.tokens[position]
        if notes.is_used(position):
            body.package.body.remove(paragraph)
        else:
            body.writer.write(f"\\[^{token.info}]: {token.content}", paragraph)
    for note in notes.to_fill:
        body.writer.references.position = note.position
        body.writer.write(note.text, note.paragraph, note.part)


def _write_unused_definitions(body: BodyWriter) -> None:
    """An address that no link uses stays where it was written, as text."""
    for position, paragraph in body.places_of_definitions.items():
        lines = body.tokens[position].map
        if lines is None or body.writer.references.is_used(position):
            body.package.body.remove(paragraph)
        else:
            start, end = lines
            typed = "\n".join(body.lines[start:end]).strip()
            body.writer.write(f"\\{typed}", paragraph)


def _write_margins(tokens: list[Token], package: WordPackage, writer: TextWriter) -> None:
    """The user chose the header of the `like` file, so a reply gives one only where that has none."""
    for kind in ("header", "footer"):
        lines = [token.content for token in tokens if token.type == "margin" and token.info == kind]
        if not lines or package.has_margin(kind):
            continue
        part = package.new_margin(kind)
        for line in dict.fromkeys(lines):
            writer.write(line, add_paragraph(part.element, writer.styles[kind]), part)
