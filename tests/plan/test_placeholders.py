import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tour.plan.placeholders import fill_fields, values_for

SPELLINGS = ["$file", "${file}", '"$file"', "'$file'", "''$file\"\""]
# Each prints its one argument between angle brackets.
PLACES = [
    "printf '<%s>' WORD",
    "printf %s \"$(printf '<%s>' WORD)\"",
    'printf %s "$(printf %s "$(printf \'<%s>\' WORD)")"',
    "x=$(printf '<%s>' WORD); printf %s \"$x\"",
    "x=`printf '<%s>' WORD`; printf %s \"$x\"",
    "printf %s \"`printf '<%s>' WORD`\"",
    "printf '<%s>' ${unset:-WORD}",
    "for x in WORD; do printf '<%s>' \"$x\"; done",
    "case a in a) printf '<%s>' WORD;; esac",
    "show() { printf '<%s>' WORD; }; show",
    "cat <<EOF\n$(printf '<%s>' WORD)\nEOF",
    "cat <<EOF\n`printf '<%s>' WORD`\nEOF",
    "cat <<EOF\n<$file>\nEOF",
    "cat <<'EOF'\n<$file>\nEOF",
    'cat <<-"THE END" | cat\n\t<$file>\n\tTHE END',
    "cat <<\\EOF\n<$file>\nEOF",
    'printf %s "`printf \'<%s>\' \\"$file\\"`"',
]
OPENINGS = [
    "",
    "# it's a comment\n",
    ': # a lone " and $file\n',
    ": é 'a\"b' \"c'd\" \\' a#b; ",
    ": <<EOF\nit's\nEOF\n",
    ": <<'EOF'\n\" $(\nEOF\n",
]
PIECES = [*" '\"$`\\\n\t*?;&|#()é", "a", "$(echo x)", "\nEOF\n", "\nEND\n", "$file"]
NAMES = st.lists(st.sampled_from(PIECES), min_size=1, max_size=6).map("".join)


def filled(command, name):
    return fill_fields(command, values_for(name), "command")


def printed(command, name):
    shell = subprocess.run(["sh", "-c", filled(command, name)], capture_output=True, text=True, timeout=20)
    return shell.stdout.removesuffix("\n") + shell.stderr


@given(st.sampled_from(OPENINGS), st.sampled_from(PLACES), st.sampled_from(SPELLINGS), NAMES)
def test_any_name_stays_one_word(opening, place, spelling, name):
    assert printed(opening + place.replace("WORD", spelling), name) == f"<{name}>"


@pytest.mark.parametrize("place", PLACES)
def test_a_name_stays_one_word_at_each_place(place):
    name = 'it\'s  a "$x"\n*.txt'
    commands = [opening + place.replace("WORD", spelling) for opening in OPENINGS for spelling in SPELLINGS]
    assert [command for command in commands if printed(command, name) != f"<{name}>"] == []


@pytest.mark.parametrize("name", ["plain", "it's  a *"])
@pytest.mark.parametrize("spelling", ["${file%.txt}", '"${file%.txt}"', "'${file%.*}'", "${stem:-none}"])
def test_the_shells_own_forms_work_on_the_name(name, spelling):
    commands = [place.replace("WORD", spelling) for place in PLACES if "WORD" in place]
    assert [command for command in commands if printed(command, f"{name}.txt") != f"<{name}>"] == []


def test_one_of_the_shells_forms_may_read_another_name():
    assert printed('printf %s "${file#"$stem"}"', "a b.txt") == ".txt"


def test_the_rest_of_a_quoted_here_document_stays_as_it_is_written():
    assert printed("cat <<'EOF'\n$HOME `id` \\n \\\n$stem\nEOF", "a b.txt") == "$HOME `id` \\n \\\na b"


@pytest.mark.parametrize(
    ("command", "name", "stored"),
    [
        ("wc \"$file\" '$stem' \\$file", "a.txt", "wc \"a.txt\" 'a' \\$file"),
        ("wc $file", "-a.txt", "wc ./-a.txt"),
        ("wc $stem \"$file\" '$file'", "a b.c", "stem='a b'; file='a b.c'; wc \"${stem}\" \"${file}\" ''\"${file}\"''"),
        ('x=`wc $file` # of "$file"', "a b", 'file=\'a b\'; x=`wc "${file}"` # of "${file}"'),
    ],
)
def test_a_command_that_worked_is_filled_as_the_first_release_stored_it(command, name, stored):
    assert filled(command, name) == stored
