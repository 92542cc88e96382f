import random
import re

import pytest

from tour.checks.figures.facts import facts_of
from tour.checks.figures.layout import Stretch
from tour.checks.figures.numerals import DecimalMark
from tour.checks.figures.spelling import ScaleHeading, Setting

SHAPES = [
    *("#.#", "-##.##", "$#,#", "##.#%", "#.#####E-09", "#,###,###", "####"),
    *("#####", "-#####", "###.##", "##.###", "#.####", "##.####", "0#.20##", "####,##", "##,###", "#.###,##"),
    *("$#,###.##", "(##,###)", "## ###,## €", "##\u202f###", "###.##%", "##.### Mio. €", "###.##m", "#####万円"),
    *("ORD-#####", "C#####", "v##.###", "#.##.##", "##-###", "##.###-", "Room ##### for two", "a\0#####"),
    *("2026-0#-1#", "2026-03-1# 1#:3#:0#", "2026-03-1#T0#:3#:0#.###Z", "3/1#/2026 0#:3# PM", "#####e", "##:##:##"),
]


def facts(cells, setting):
    return {fact for some in facts_of([Stretch(cells, setting)]) for fact in some}


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("headings", [(), (ScaleHeading(3, "EUR"),)])
def test_cells_that_are_read_together_bear_out_what_each_would_alone(shape, headings):
    draw = random.Random(shape)
    digits = "123456789" if "2026" in shape else "0012359"
    cells = [re.sub("#", lambda _: draw.choice(digits), shape) for _ in range(30)]
    for mark in DecimalMark:
        setting = Setting(mark, is_english=True, headings=headings, is_table=True)
        one_by_one = set().union(*(facts([cell], setting) for cell in cells))
        assert facts(cells, setting) == one_by_one
