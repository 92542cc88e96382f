from tour.checks.figures.comparison import compare
from tour.checks.figures.sources import index_of
from tour.documents.document import Document


def missing(source, text, name="source.txt", output="a.md", kind="text"):
    """The figures of `text` that `source` does not bear out."""
    return compare(text, [index_of(name, Document(kind, source))], output).missing
