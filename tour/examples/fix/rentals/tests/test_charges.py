import unittest
from datetime import datetime, timedelta

from rentals.charges import charge

TAKEN = datetime(2026, 7, 4, 9, 0)


class ChargeTest(unittest.TestCase):
    def test_an_hour_that_has_begun_is_charged(self):
        self.assertEqual(charge(TAKEN, TAKEN + timedelta(minutes=61)), 800)

    def test_hours_never_cost_more_than_a_day(self):
        self.assertEqual(charge(TAKEN, TAKEN + timedelta(hours=11)), 3000)

    def test_a_return_before_the_start_is_refused(self):
        with self.assertRaises(ValueError):
            charge(TAKEN, TAKEN - timedelta(hours=1))
