import tempfile
import unittest

from depot.names import note_number, note_path
from depot.numbering import next_number
from depot.store import load, save


class DepotTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = folder.name

    def test_a_note_is_filed_under_its_year(self):
        self.assertEqual(note_path("notes", 2026, 42), "notes/2026/0042.txt")

    def test_a_path_gives_its_number(self):
        self.assertEqual(note_number("notes/2026/0042.txt"), 42)

    def test_a_saved_note_can_be_loaded(self):
        save(self.folder, 2026, 1, "Two crates")
        self.assertEqual(load(self.folder, 2026, 1), "Two crates")

    def test_a_missing_note_is_none(self):
        self.assertIsNone(load(self.folder, 2026, 1))

    def test_a_note_is_never_replaced(self):
        save(self.folder, 2026, 1, "Two crates")
        with self.assertRaises(FileExistsError):
            save(self.folder, 2026, 1, "Three crates")

    def test_numbers_start_again_each_year(self):
        save(self.folder, 2026, 7, "Two crates")
        self.assertEqual(next_number(self.folder, 2026), 8)
        self.assertEqual(next_number(self.folder, 2027), 1)
