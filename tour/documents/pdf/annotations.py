"""What lies on top of a PDF's page and is no part of its text: form values, comments and link addresses."""

import ctypes
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import pypdfium2.raw as pdfium_c

_LABEL_WORDS = 8
_LABEL_REACH = 250  # points
_TICKED_FIELDS = (pdfium_c.FPDF_FORMFIELD_CHECKBOX, pdfium_c.FPDF_FORMFIELD_RADIOBUTTON)
_CHOICE_FIELDS = (pdfium_c.FPDF_FORMFIELD_COMBOBOX, pdfium_c.FPDF_FORMFIELD_LISTBOX)
# These say something of the text under them, even with no comment.
_TEXT_MARKS = {
    pdfium_c.FPDF_ANNOT_HIGHLIGHT: "highlighted",
    pdfium_c.FPDF_ANNOT_UNDERLINE: "underlined",
    pdfium_c.FPDF_ANNOT_SQUIGGLY: "underlined",
    pdfium_c.FPDF_ANNOT_STRIKEOUT: "struck out",
}
_DRAWN = {
    pdfium_c.FPDF_ANNOT_STAMP: "stamp",
    pdfium_c.FPDF_ANNOT_INK: "handwriting",
    pdfium_c.FPDF_ANNOT_FILEATTACHMENT: "attachment, not read",
}


def annotation_lines(pdf: Any, page: Any, text_layer: Any) -> Iterator[str]:
    for index in range(pdfium_c.FPDFPage_GetAnnotCount(page)):
        handle = pdfium_c.FPDFPage_GetAnnot(page, index)
        try:
            description = _Annotation(handle, pdf, text_layer).description()
        finally:
            pdfium_c.FPDFPage_CloseAnnot(handle)
        if description:
            yield f"[{' '.join(description.split())}]"


@dataclass
class _Annotation:
    handle: Any
    pdf: Any
    text_layer: Any

    def description(self) -> str:
        kind = pdfium_c.FPDFAnnot_GetSubtype(self.handle)
        if kind == pdfium_c.FPDF_ANNOT_WIDGET:
            return self._field()
        if kind == pdfium_c.FPDF_ANNOT_LINK:
            return self._link()
        if kind == pdfium_c.FPDF_ANNOT_POPUP:  # the window of a comment that is listed too
            return ""
        parts = [_DRAWN.get(kind, ""), self._comment()]
        if kind in _TEXT_MARKS:
            parts[0] = f'{_TEXT_MARKS[kind]}: "{self._text_under()}"'
        return "; ".join(filter(None, parts))

    def _comment(self) -> str:
        words = self._entry(b"Contents")
        if not words.strip():
            return ""
        author = self._entry(b"T")
        return f"comment by {author}: {words}" if author else f"comment: {words}"

    def _link(self) -> str:
        action = pdfium_c.FPDFLink_GetAction(pdfium_c.FPDFAnnot_GetLink(self.handle))
        size = pdfium_c.FPDFAction_GetURIPath(self.pdf, action, None, 0)
        buffer = ctypes.create_string_buffer(size + 1)
        pdfium_c.FPDFAction_GetURIPath(self.pdf, action, buffer, size)
        address = buffer.value.decode(errors="replace")
        words = self._text_under()
        if address in words:  # it is printed, or the link stays within the file
            return ""
        return f'link on "{words}": {address}'

    def _field(self) -> str:
        form = self.pdf.formenv
        if not form:  # a tool that copied the page left the form behind, but the field kept its value
            return _field_description(self._entry(b"T"), self._words_before(), self._entry(b"V"))
        name = _string(pdfium_c.FPDFAnnot_GetFormFieldAlternateName, form, self.handle)
        name = name or _string(pdfium_c.FPDFAnnot_GetFormFieldName, form, self.handle)
        kind = pdfium_c.FPDFAnnot_GetFormFieldType(form, self.handle)
        if kind in _TICKED_FIELDS:
            return _field_description(name, self._words_after() or self._words_before(), self._tick(form, kind))
        value = _string(pdfium_c.FPDFAnnot_GetFormFieldValue, form, self.handle)
        if kind in _CHOICE_FIELDS:
            value = ", ".join(self._chosen(form)) or value
        return _field_description(name, self._words_before(), value)

    def _tick(self, form: Any, kind: int) -> str:
        if not pdfium_c.FPDFAnnot_IsChecked(form, self.handle):
            return "not ticked"
        if kind == pdfium_c.FPDF_FORMFIELD_CHECKBOX:
            return "ticked"
        return f"ticked ({_string(pdfium_c.FPDFAnnot_GetFormFieldExportValue, form, self.handle)})"

    def _chosen(self, form: Any) -> Iterator[str]:
        """The options as they are shown. The value of a field may be only a code for one."""
        for index in range(pdfium_c.FPDFAnnot_GetOptionCount(form, self.handle)):
            if pdfium_c.FPDFAnnot_IsOptionSelected(form, self.handle, index):
                yield _string(pdfium_c.FPDFAnnot_GetOptionLabel, form, self.handle, index)

    def _entry(self, key: bytes) -> str:
        return _string(pdfium_c.FPDFAnnot_GetStringValue, self.handle, key)

    def _box(self) -> Any:
        box = pdfium_c.FS_RECTF()
        pdfium_c.FPDFAnnot_GetRect(self.handle, box)
        return box

    def _words_between(self, left: float, right: float) -> list[str]:
        box = self._box()
        return str(self.text_layer.get_text_bounded(left, box.bottom, right, box.top)).split()

    def _words_before(self) -> str:
        """The name of a field is often a code, so the words beside it say more."""
        left = self._box().left
        return " ".join(self._words_between(left - _LABEL_REACH, left)[-_LABEL_WORDS:])

    def _words_after(self) -> str:
        right = self._box().right
        return " ".join(self._words_between(right, right + _LABEL_REACH)[:_LABEL_WORDS])

    def _text_under(self) -> str:
        """A mark over several lines has an area for each, and its box takes in more than they do."""
        lines = []
        for index in range(pdfium_c.FPDFAnnot_CountAttachmentPoints(self.handle)):
            area = pdfium_c.FS_QUADPOINTSF()
            pdfium_c.FPDFAnnot_GetAttachmentPoints(self.handle, index, area)
            across = (area.x1, area.x2, area.x3, area.x4)
            down = (area.y1, area.y2, area.y3, area.y4)
            lines.append(self.text_layer.get_text_bounded(min(across), min(down), max(across), max(down)))
        box = self._box()
        return " ".join(lines or self._words_between(box.left, box.right)).strip()


def _field_description(name: str, label: str, value: str) -> str:
    if not value.strip():
        return ""
    if not label:
        return f"form field {name}: {value}"
    return f'form field {name}, beside "{label}": {value}'


def _string(getter: Callable[..., int], *arguments: object) -> str:
    """PDFium is asked twice: for the size in bytes, and then for the text in UTF-16."""
    size = getter(*arguments, None, 0)
    buffer = ctypes.create_string_buffer(size)
    getter(*arguments, ctypes.cast(buffer, ctypes.POINTER(pdfium_c.FPDF_WCHAR)), size)
    return buffer.raw.decode("utf-16-le", "replace").rstrip("\0")
