import unittest
from datetime import date

from invoices.schedule import add_months, instalments


class ScheduleTest(unittest.TestCase):
    def test_add_months_crosses_the_year(self):
        self.assertEqual(add_months(date(2025, 11, 15), 3), date(2026, 2, 15))

    def test_add_months_knows_leap_years(self):
        self.assertEqual(add_months(date(2028, 1, 31), 1), date(2028, 2, 29))

    def test_two_instalments(self):
        self.assertEqual(
            instalments(5000, date(2026, 3, 10), 2), [(date(2026, 3, 10), 2500), (date(2026, 4, 10), 2500)]
        )

    def test_instalments_add_up(self):
        self.assertEqual(sum(cents for _, cents in instalments(10000, date(2026, 3, 10), 6)), 10000)

    def test_instalments_from_late_january(self):
        days = [due for due, _ in instalments(4000, date(2026, 1, 30), 4)]
        self.assertEqual(days, [date(2026, 1, 30), date(2026, 2, 28), date(2026, 3, 30), date(2026, 4, 30)])
