"""The jobs of the cost benchmark: their files and lots, the right answers, and the top model's calls if it is alone."""

import ast
import csv
from dataclasses import dataclass, field

from benchmarks.bill import Call, compact

YES_OR_NO = {
    "termination_for_convenience": "May a party end the contract without cause?",
    "liability_cap": "Is the liability of a party capped?",
    "audit_rights": "May one party audit the other?",
    "non_compete": "Is a party barred from competing?",
}
PASSAGE_WORDS = 40  # of a worker's quote, and of a passage that a scout brings in vain
TICKETS_A_CALL = 100  # for the top model alone
SHORT_CONTRACT = 20_000  # characters


@dataclass
class Workload:
    files: dict = field(default_factory=dict)
    lots: list = field(default_factory=list)
    alone: list = field(default_factory=list)
    texts: dict = field(default_factory=dict)  # the right deliverable of each lot that is no table
    # These three are by item and column. An answer is a value followed by its quotes.
    right: dict = field(default_factory=dict)
    wrong: dict = field(default_factory=dict)
    clauses: dict = field(default_factory=dict)  # what the verifier must be shown
    strays: dict = field(default_factory=dict)  # by item: what a scout brings besides


def rows_of(file):
    with file.open(encoding="utf-8", newline="") as lines:
        return list(csv.DictReader(lines))


def on_one_line(text):
    return " ".join(text.split())


def passage(text, start=0):
    return " ".join(text.split()[start : start + PASSAGE_WORDS])


def contracts(data):
    """Five questions about each of 40 contracts."""
    columns = {"governing_law": "Which law governs the contract?"}
    columns |= {name: {"ask": ask, "one_of": ["yes", "no"]} for name, ask in YES_OR_NO.items()}
    table = {"id": "terms", "mission": "Read the contract.", "for_each": "contracts/*", "columns": columns}
    job = Workload(lots=[table | {"tier": "haiku", "output": "terms.csv"}])
    for labels in rows_of(data / "contracts/labels.csv"):
        item = f"contracts/{labels['file']}"
        text = job.files[item] = (data / "contracts/texts" / labels["file"]).read_text("utf-8")
        for column in columns:
            _add_cell(job, item, column, labels)
        words = len(text.split())
        job.strays[item] = [passage(text, words // 4), passage(text, words * 3 // 4)]
        reply = compact({column: job.right[item, column] for column in columns})
        job.alone.append(Call(prompt=len(compact(columns) + text), reply=len(reply), cells=len(columns)))
    return job


def _add_cell(job, item, column, labels):
    text = on_one_line(job.files[item])
    parts = "<omitted>".join(ast.literal_eval(labels[f"{column}_clauses"])).split("<omitted>")
    clauses = [clause for clause in map(on_one_line, parts) if len(clause) > 20 and clause in text]
    quotes = [passage(clause) for clause in clauses[:1]]
    job.clauses[item, column] = clauses
    if column in YES_OR_NO:
        value = labels[column].lower()
        job.right[item, column] = (value, *quotes)
        job.wrong[item, column] = ("no" if value == "yes" else "yes",)
    else:
        job.right[item, column] = (labels[column], *quotes) if quotes else ("",)
        job.wrong[item, column] = ("Ruritania", passage(text))


def tickets(data):
    """One label for each of 1,000 rows."""
    file = data / "tickets/tickets.csv"
    texts = [row["text"] for row in rows_of(file)]
    labels = [row["category"] for row in rows_of(data / "tickets/labels.csv")]
    kinds = sorted(set(labels))
    columns = {"category": {"ask": "What is the ticket about?", "one_of": kinds}}
    table = {"id": "label", "mission": "Label the ticket.", "for_each": file.name, "split": "rows", "columns": columns}
    job = Workload(lots=[table | {"tier": "haiku", "verify": "sample", "output": "labels.csv"}])
    job.files[file.name] = file.read_bytes()
    for number, label in enumerate(labels, 1):
        cell = (f"{file.name}#{number}", "category")
        job.right[cell] = (label,)
        job.wrong[cell] = (kinds[kinds.index(label) - 1],)
    for start in range(0, len(texts), TICKETS_A_CALL):
        numbers = range(len(texts))[start : start + TICKETS_A_CALL]
        prompt = compact(columns) + "".join(f"{number},{texts[number]}\n" for number in numbers)
        reply = "".join(f"{number},{labels[number]}\n" for number in numbers)
        job.alone.append(Call(prompt=len(prompt), reply=len(reply), cells=len(numbers)))
    return job


def small_task(data):
    """A note of 40 words on 20 tickets."""
    text = "\n".join(row["text"] for row in rows_of(data / "tickets/tickets.csv")[:20])
    job = Workload()
    _add_lot(job, "note", "Say what customers complain of.", tier="haiku", source=text, deliverable=passage(text))
    return job


def rewrites(data):
    """Each of 8 short contracts, written again at its own length."""
    texts = [file.read_text("utf-8") for file in sorted((data / "contracts/texts").iterdir())]
    job = Workload()
    for number, text in enumerate([text for text in texts if len(text) < SHORT_CONTRACT][:8]):
        mission = "Write the contract again in plain words."
        _add_lot(job, f"plain-{number}", mission, tier="sonnet", source=text, deliverable=f"In plain words:\n{text}")
    return job


def _add_lot(job, id, mission, *, tier, source, deliverable):
    job.files[f"{id}.txt"] = source
    job.texts[id] = deliverable
    criteria = ["It is true to the source."]
    job.lots.append({"id": id, "mission": mission, "tier": tier, "materials": f"{id}.txt", "criteria": criteria})
    job.alone.append(Call(prompt=len(mission + source), reply=len(deliverable)))
