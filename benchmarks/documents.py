"""An audit of 120 and of 1,200 documents into one table: python -m benchmarks.documents"""

import io

import docx
import openpyxl
from reportlab.pdfgen.canvas import Canvas

from benchmarks.rig import rig
from tests.project import ruling


def contract(number):
    """Its file name and bytes, in one of four formats."""
    lines = [f"Contrat {number} : redevance de {1000 + number},50 €."]
    lines += [f"Clause {clause} : le prestataire intervient sous {clause + 2} jours ouvrés." for clause in range(50)]
    buffer, kind = io.BytesIO(), ["pdf", "docx", "xlsx", "txt"][number % 4]
    if kind == "pdf":
        canvas = Canvas(buffer)
        for at, line in enumerate(lines):
            canvas.drawString(40, 800 - 15 * at, line)
        canvas.save()
    elif kind == "txt":
        buffer.write("\r\n".join(lines).encode("cp1252"))
    else:
        file = docx.Document() if kind == "docx" else openpyxl.Workbook()
        for line in lines:
            file.add_paragraph(line) if kind == "docx" else file.active.append([line])
        file.save(buffer)
    return f"in/Contrat été {number}.{kind}", buffer.getvalue()


def script(request):
    row = f"supplier;{1000 + int(request.lot.rpartition('-')[2])}.50"
    return row if request.role == "worker" else ruling(request, row)


ROW = {
    "id": "row",
    "for_each": "in/*",
    "mission": "Give the fee.",
    "criteria": ["It is the fee.", {"figures_from": "$file"}],
}
TABLE = {"id": "table", "needs": "row", "mission": "Join.", "script": "cat row-*.md", "output": "audit.csv"}

for count in (120, 1200):
    with rig(script) as bench:
        for number in range(count):
            bench.write(*contract(number))
        bench.task([ROW, TABLE | {"criteria": [{"parses": "csv"}]}], materials=["in/"], verify="checks")
        result = bench.run()
        assert result.code == 0 and (bench.base / "run/deliverables/audit.csv").read_text().count("\n") == count
        print(f"{count} documents: {result.seconds:.1f} s, {result.mib:.0f} MiB")
