import unittest
from decimal import Decimal

from invoices.totals import Line, total, vat_by_rate

STANDARD = Decimal(20)
REDUCED = Decimal("5.5")
LABOUR = Line("Labour", Decimal("1.5"), 4000, STANDARD)
MANUAL = Line("Manual", Decimal(1), 2000, REDUCED)
WASHER = Line("Washer", Decimal(1), 13, STANDARD)


class TotalsTest(unittest.TestCase):
    def test_empty_invoice(self):
        self.assertEqual(total([]), 0)

    def test_two_rates(self):
        self.assertEqual(vat_by_rate([LABOUR, MANUAL]), {STANDARD: 1200, REDUCED: 110})

    def test_vat_is_rounded_once_per_rate(self):
        self.assertEqual(vat_by_rate([WASHER, WASHER]), {STANDARD: 5})

    def test_workshop_invoice(self):
        self.assertEqual(total([WASHER, LABOUR, MANUAL, WASHER]), 9341)
