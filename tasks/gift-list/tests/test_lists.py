import unittest

from giftlist import families, helpers, lists, notifier


class ListsTest(unittest.TestCase):
    def setUp(self):
        self.db = helpers.connect(":memory:")
        self.addCleanup(self.db.close)
        family = families.create_family(self.db, "Home")
        self.owner = families.add_member(self.db, family, "Niece")
        self.aunt = families.add_member(self.db, family, "Aunt")
        self.stranger = families.add_member(self.db, families.create_family(self.db, "Next door"), "Neighbour")
        self.list = lists.create_list(self.db, self.owner, "Birthday")
        self.kite = lists.add_gift(self.db, self.owner, self.list, " Red  kite ", 2450)

    def test_the_family_sees_the_list(self):
        for viewer in (self.owner, self.aunt):
            gifts = lists.view_list(self.db, viewer, self.list)
            self.assertEqual(gifts, [{"id": self.kite, "name": "Red kite", "price": "€24.50"}])

    def test_a_stranger_does_not(self):
        with self.assertRaises(PermissionError):
            lists.view_list(self.db, self.stranger, self.list)

    def test_only_relatives_hear_of_a_new_list(self):
        self.assertEqual(notifier.inbox(self.db, self.aunt), ["New list: Birthday"])
        self.assertEqual(notifier.inbox(self.db, self.owner), [])
        self.assertEqual(notifier.inbox(self.db, self.stranger), [])

    def test_only_the_owner_edits(self):
        with self.assertRaises(PermissionError):
            lists.add_gift(self.db, self.aunt, self.list, "Socks", 500)
        with self.assertRaises(PermissionError):
            lists.remove_gift(self.db, self.aunt, self.kite)

    def test_a_removed_gift_is_gone(self):
        lists.remove_gift(self.db, self.owner, self.kite)
        self.assertEqual(lists.view_list(self.db, self.aunt, self.list), [])
        with self.assertRaises(LookupError):
            lists.remove_gift(self.db, self.owner, self.kite)

    def test_a_gift_needs_a_name(self):
        with self.assertRaises(ValueError):
            lists.add_gift(self.db, self.owner, self.list, "  ", 500)
