import pytest

from tour.checks.symbols import defined_in


@pytest.mark.parametrize(
    ("path", "source"),
    [
        ("a.py", "class Store:\n    def get(self): ...\nLIMIT = 1\n# ghost"),
        ("a.js", "class Store { get() { ghost() } }\nconst LIMIT = 1"),
        ("a.ts", "interface Store { get(): void }\nexport const LIMIT: number = 1 // ghost"),
        ("a.go", "package a\ntype Store struct{}\nfunc (s *Store) get() { ghost() }\nconst LIMIT = 1"),
        ("a.rs", "struct Store;\nimpl Store { fn get(&self) { ghost() } }\nconst LIMIT: u8 = 1;"),
        ("A.java", "class Store { int LIMIT = 1; void get() { ghost(); } }"),
    ],
)
def test_definitions_are_found_and_mere_mentions_are_not(path, source):
    names = defined_in(path, source)
    assert {"Store", "Store.get", "LIMIT"} <= names
    assert "ghost" not in names
