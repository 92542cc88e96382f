"""Word files made from pieces of XML, for what python-docx has no words for."""

import io
import zipfile

import docx
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import parse_xml

from tests.documents.samples import saved
from tour.documents.rendering import render

OFFICE = "http://schemas.openxmlformats.org/officeDocument/2006"
SPACES = (
    'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" '
    f'xmlns:m="{OFFICE}/math" xmlns:r="{OFFICE}/relationships" xmlns:v="urn:schemas-microsoft-com:vml"'
)


def elements(xml):
    return list(parse_xml(f"<w:body {SPACES}>{xml}</w:body>"))


def word(*blocks, numbering="", styles=""):
    document = docx.Document()
    for element in elements("".join(blocks)):
        document.element.body.sectPr.addprevious(element)
    document.part.numbering_part.element.extend(elements(numbering))
    document.styles.element.extend(elements(styles))
    return document


def run(text, look=""):
    return f'<w:r><w:rPr>{look}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def paragraph(*content, settings="", style=""):
    settings = f'<w:pStyle w:val="{style}"/>{settings}' if style else settings
    runs = "".join(part if part.startswith("<") else run(part) for part in content)
    return f"<w:p><w:pPr>{settings}</w:pPr>{runs}</w:p>"


def in_list(id=91, depth=0):
    return f'<w:numPr><w:ilvl w:val="{depth}"/><w:numId w:val="{id}"/></w:numPr>'


def clause(text, depth=0, id=91):
    return paragraph(text, settings=in_list(id, depth))


def level(depth, template, format="decimal", more=""):
    rules = f'<w:start w:val="1"/><w:numFmt w:val="{format}"/>{more}<w:lvlText w:val="{template}"/>'
    return f'<w:lvl w:ilvl="{depth}">{rules}</w:lvl>'


def lists(*levels, overrides=("",)):
    """One definition, with an instance for each override, numbered from 91."""
    xml = f'<w:abstractNum w:abstractNumId="90">{"".join(levels)}</w:abstractNum>'
    for id, override in enumerate(overrides, 91):
        xml += f'<w:num w:numId="{id}"><w:abstractNumId w:val="90"/>{override}</w:num>'
    return xml


def style(id, content, kind="paragraph"):
    return f'<w:style w:type="{kind}" w:styleId="{id}"><w:name w:val="{id}"/>{content}</w:style>'


def with_part(document, kind, xml):
    """Gives the id of the relation."""
    part = Part(PackURI(f"/word/{kind}.xml"), "application/xml", xml.encode(), document.part.package)
    return document.part.relate_to(part, f"{OFFICE}/relationships/{kind}")


def read(document):
    return render(saved(document.save), ".docx")


def text_of(document):
    return read(document).text.removeprefix("[page 1]\n").removesuffix("\n")


def parts_of(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def rezipped(data, old, new):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, part in parts_of(data).items():
            archive.writestr(name, part.replace(old, new))
    return file.getvalue()


def as_strict(data):
    for name in (b"wordprocessingml", b"officeDocument"):
        usual = b"http://schemas.openxmlformats.org/%s/2006/" % name
        data = rezipped(data, usual, b"http://purl.oclc.org/ooxml/%s/" % name)
    return data
