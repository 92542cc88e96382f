import unittest
from decimal import Decimal

from invoices.money import allocate, percent_of


class PercentTest(unittest.TestCase):
    def test_halves_round_away_from_zero(self):
        self.assertEqual(percent_of(25, Decimal(10)), 3)
        self.assertEqual(percent_of(-25, Decimal(10)), -3)


class AllocateTest(unittest.TestCase):
    def test_exact_split(self):
        self.assertEqual(allocate(1000, [1, 0, 4]), [200, 0, 800])

    def test_three_equal_shares(self):
        self.assertEqual(allocate(10000, [1, 1, 1]), [3334, 3333, 3333])

    def test_unequal_shares(self):
        self.assertEqual(allocate(102, [7, 11, 2]), [36, 56, 10])
        self.assertEqual(allocate(10, [33, 34, 33]), [3, 4, 3])

    def test_credit_note(self):
        self.assertEqual(allocate(-200, [1, 1, 1]), [-67, -67, -66])

    def test_bad_weights(self):
        for weights in ([], [0, 0], [2, -1]):
            with self.subTest(weights=weights), self.assertRaises(ValueError):
                allocate(100, weights)
