"""Tasks that make tables, and models that fill them in and rule on them."""

import csv
import io
import re

from tests.project import honest

PORTS = {"boats/ada.txt": "Calais", "boats/bea.txt": "Dover", "boats/cleo.txt": "Ostend"}
COLUMNS = {"port": "Where is it based?", "insured": {"ask": "Is it insured?", "one_of": ["yes", "no"]}}
KIND = {"kind": {"ask": "What is it about?", "one_of": ["delay", "refund"]}}


def items_in(request):
    return re.findall(r"(?m)^Item: (.+)$", request.last)


def sentence(item):
    return f"The boat is based in {PORTS[item]} all year."


def boat_cells(request, item):
    return {"port": (PORTS[item], sentence(item)), "insured": "no"}


def boats(project, *others, task=None, **fields):
    for item in PORTS:
        project.write(item, f"Register of boats.\n{sentence(item)}\nIt was built on 3 May 1998 for 120,500 euros.\n")
    table = {"id": "fleet", "for_each": "boats/*.txt", "mission": "Read the register.", "columns": COLUMNS}
    project.task(table | {"output": "fleet.csv"} | fields, *others, **(task or {}))


def tickets(project, texts, *others, task=None, **fields):
    """`texts` is the tickets' texts, or how many there are."""
    if isinstance(texts, int):
        texts = [f"Ferry {number} was late" for number in range(1, texts + 1)]
    project.write("tickets.csv", "who,text\n" + "".join(f'anon,"{text}"\n' for text in texts))
    table = {"id": "label", "for_each": "tickets.csv", "split": "rows", "mission": "Label it.", "columns": KIND}
    project.task(table | {"output": "kinds.csv"} | fields, *others, **{"budget": 100} | (task or {}))


def delays(request, item):
    return {"kind": "delay"}


def row_number(item):
    return int(item.rpartition("#")[2])


def filled(request, cells_of):
    """`cells_of(request, item)` maps each column to its value, or to its value and quotes."""
    rows = []
    for item in items_in(request):
        cells = []
        for column, answer in cells_of(request, item).items():
            value, *quotes = answer if isinstance(answer, tuple) else (answer,)
            cells.append({"column": column, "value": value, "quotes": quotes})
        rows.append({"item": item, "cells": cells})
    return {"rows": rows}


def columns_to_rule_on(request, item):
    entry = request.text.partition(f"\nItem: {item}\n")[2].partition("\nItem: ")[0]
    return re.findall(r"(?m)^- (.+?) = ", entry)


def ruled(request, is_wrong):
    rows = []
    for item in items_in(request):
        columns = columns_to_rule_on(request, item)
        wrong = [column for column in columns if is_wrong(request, item, column)]
        disputed = [{"column": column, "reason": "The item says otherwise.", "fix": "Look again."} for column in wrong]
        rows.append({"item": item, "passed": [name for name in columns if name not in wrong], "disputed": disputed})
    return {"rows": rows}


def tabling(cells_of=boat_cells, is_wrong=lambda request, item, column: False):
    def script(request):
        if not items_in(request):
            return honest(request)
        if request.role == "worker":
            return filled(request, cells_of)
        return ruled(request, is_wrong)

    return script


def disputing(*numbers):
    return tabling(delays, lambda request, item, column: row_number(item) in numbers)


def rows_of(content):
    return list(csv.DictReader(io.StringIO(content.decode(), newline="")))


def asked(server, role):
    """The items of each request to that role."""
    return [items_in(request) for request in server.of(role)]
