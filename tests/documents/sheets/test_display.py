import datetime

import pytest

from tour.documents.sheets.display import displayed


@pytest.mark.parametrize(
    ("value", "format", "shown"),
    [
        (0.124, "0.0%", "12.4%"),
        (0.1 + 0.2, "General", "0.3"),
        (1200, "General", "1200"),
        (1234.5, '#,##0.00\\ "€"', "1,234.50 €"),
        (1234.5, "[$€-40C]#,##0", "€1,235"),
        (-5, "#,##0;(#,##0)", "(5)"),
        (-5, "0.0;[Red]0.0", "-5.0"),
        (-5, '_-"$"* #,##0.00_-;\\-"$"* #,##0.00_-', "-$5.00"),
        (0, '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_);_(@_)', "$-"),
        (0, "General", "0"),
        (-5, '0.0" t-km"', "-5.0 t-km"),
        (5551234567, "(000) 000-0000", "(555) 123-4567"),
        (0.124, "[>=0.1]0.0%;0.00%", "12.4%"),
        (12, 'General" kg"', "12 kg"),
        (1234567.5, "# ##0.00", "1 234 567.50"),
        (612345678, '0#" "##" "##" "##" "##', "06 12 34 56 78"),
        (1.75, "# ?/?", "1 3/4"),
        (42, "00000", "00042"),
        (2_400_000, '0.0,,"M"', "2.4M"),
        (1234.5, "0.00E+00", "1.23E+03"),
        (datetime.datetime(2026, 3, 4), "mm-dd-yy", "2026-03-04"),
        (datetime.datetime(2026, 3, 4), "[$-409]d mmmm yyyy;@", "4 March 2026"),
        (datetime.datetime(2026, 3, 4, 15, 5), "dd/mm/yyyy h:mm AM/PM", "04/03/2026 3:05 PM"),
        (datetime.timedelta(hours=30, minutes=5), "[h]:mm", "30:05"),
        (datetime.timedelta(hours=-1.5), "[h]:mm", "-1:30"),
        (datetime.timedelta(hours=-1.5), "[h]:mm;-[h]:mm", "-1:30"),
        (datetime.timedelta(hours=-1.5), r"[h]:mm;[Red]\(h:mm\)", "(1:30)"),
        (datetime.timedelta(minutes=-30), "[HH]:MM:SS", "-00:30:00"),
        (datetime.timedelta(hours=1.5), "[mm]:ss", "90:00"),
        (datetime.timedelta(hours=1.5), '[h]" h "mm" min"', "1 h 30 min"),
        (datetime.timedelta(seconds=75.168), "[m]:ss.0", "1:15.2"),
        (datetime.time(0, 1, 15, 168_000), "mm:ss.00", "01:15.17"),
        (datetime.time(9, 29, 59, 997_000), "hh:mm", "09:30"),
        (0.312, ".000", ".312"),
        (1.5, ".00", "1.50"),
        (0, ".000", ".000"),
        (0.124, ".0%", "12.4%"),
        (-0.001, "0.00", "0.00"),
        (12345, "##0.0E+0", "12.3E+3"),
        (9.999, "0.00E+00", "1.00E+01"),
        (0.00012, "0.0E-0", "1.2E-4"),
        (1.3, "# ?/8", "1 2/8"),
        (1.75, "?/?", "7/4"),
        (-1.75, '# ?/?" in"', "-1 3/4 in"),
        (5, '0" a;b"', "5 a;b"),
        (-5, '"Yes";"No"', "No"),
        (5, ";;;", "5"),
        (5, "@", "5"),
        (True, "General", "TRUE"),
    ],
)
def test_a_cell_reads_as_it_is_displayed(value, format, shown):
    assert displayed(value, format) == shown
