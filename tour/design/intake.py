"""What each design command starts from."""

import json
import os
import re
import shlex
from pathlib import Path
from typing import Any

from tour.design import drift
from tour.design.brainstorm import BRIEF
from tour.design.draft import DRAFT
from tour.design.reviewing import STAGES
from tour.review.reviewer import is_hidden, read_personas
from tour.runner.intake import Intake, routing_for
from tour.runner.options import Options
from tour.spec import paths
from tour.spec.errors import InputError
from tour.spec.reader import Source, read_text
from tour.spec.task import Task
from tour.spec.text import fingerprint, slug
from tour.workspace.snapshot import Picker

MAX_DOCUMENT = 1_000_000  # characters
_is_history = paths.named_like("changelog.*", "changes.*", "history.*", "news.*", "licen[cs]e*", "code_of_conduct.*")
_DOCUMENTS = ("md", "MD", "markdown", "rst", "adoc")


def _project(kind: str, goal: str, options: Options) -> Intake:
    root = Path(options.root or ".").resolve()
    if not root.is_dir():
        raise InputError(f"the root {root} is not a folder", where="--root")
    flags = f"--root {shlex.quote(str(options.root))}" if options.root else ""
    routing = routing_for(options, Path(options.root or "."))
    return Intake(kind, Task(goal=goal, materials=["."]), root, routing, Source(kind), {"flags": flags})


def _within(root: Path, place: Path) -> str | None:
    real = place.resolve()
    return paths.from_disk(real.relative_to(root)) if real.is_relative_to(root) else None


def _add_document(intake: Intake, file: Path) -> None:
    """The document is the user's own argument, so it may be ignored by git, or lie outside the root."""
    if not 0 < len(read_text(file).strip()) <= MAX_DOCUMENT:
        raise InputError(f"{file} is empty, or longer than the limit of {MAX_DOCUMENT:,} characters")
    path = _within(intake.root, file) or paths.from_disk(file.name)
    intake.added[path] = file.read_bytes()
    intake.arguments |= {"document": path, "place": paths.from_disk(file.resolve()), "as_typed": paths.from_disk(file)}


def _for_document(
    kind: str, options: Options, document: Path, request: str, personas: Path | None, artifacts: Path
) -> Intake:
    intake = _project(kind, f"{kind.capitalize()} {paths.from_disk(document)}.", options)
    _add_document(intake, document)
    looks_like_file = " " not in request and bool(re.search(r"/|\.\w+$", request))
    text = read_text(Path(request)) if looks_like_file or os.path.isfile(request) else paths.from_disk(request)
    if personas and not personas.is_dir():
        raise InputError(f"--personas: {personas} is not a folder")
    own = read_personas(personas or intake.root / artifacts / "personas")
    given = {"--request": request, "--personas": personas}
    flags = [
        intake.arguments["flags"],
        *(f"{flag} {shlex.quote(paths.from_disk(value))}" for flag, value in given.items() if value),
    ]
    intake.arguments |= {"request": text.strip(), "personas": own, "flags": " ".join(filter(None, flags))}
    return intake


def for_review(options: Options, stages: str, interactive: bool, **given: Any) -> Intake:
    intake = _for_document("review", options, **given)
    codes = {name: stage.code for number, stage in enumerate(STAGES, 1) for name in (stage.code, str(number))}
    names = stages.upper().replace(",", " ").split()
    if unknown := [name for name in names if name not in codes]:
        raise InputError(f'--stages: there is no stage "{unknown[0]}"', f"choose from: {', '.join(codes)}")
    intake.arguments |= {"interactive": interactive, "stages": [codes[name] for name in names or codes]}
    return intake


def for_resolve(options: Options, loop: bool, **given: Any) -> Intake:
    intake = _for_document("resolve", options, **given)
    intake.arguments["loop"] = loop
    return intake


def _folder_name(feature: str) -> str:
    return slug(feature, 48) or f"feature-{fingerprint(feature)[:6]}"


def _set_folder(intake: Intake, folder: Path, written: str) -> None:
    if (path := _within(intake.root, intake.root / folder)) is None or paths.in_git(path):
        raise InputError(f"the artifact folder {folder} is outside the root", "choose another with --artifacts")
    intake.arguments["folder"] = path
    if (earlier := intake.root / folder / written).is_file():
        intake.added[f"{path}/{written}"] = earlier.read_bytes()


def for_brainstorm(options: Options, idea: str, feature: str, artifacts: Path) -> Intake:
    if not idea.strip():
        raise InputError("the idea is empty")
    intake = _project("brainstorm", paths.from_disk(idea), options)
    _set_folder(intake, artifacts / _folder_name(feature or " ".join(idea.split()[:6])), BRIEF)
    if artifacts != Path("docs/design"):
        intake.arguments["flags"] += f" --artifacts {shlex.quote(str(artifacts))}"
    return intake


def for_draft(options: Options, brief: Path | None, feature: str, artifacts: Path) -> Intake:
    intake = _project("draft", "Draft a design from its brief.", options)
    briefs = (intake.root / artifacts).glob(f"{_folder_name(feature) if feature else '*'}/{BRIEF}")
    if not (found := brief or max(briefs, key=lambda file: file.stat().st_mtime, default=None)):
        raise InputError(
            f"there is no brief in {artifacts}", 'name one, or make one with `tour design brainstorm "your idea"`'
        )
    _add_document(intake, brief or Path(os.path.relpath(found)))
    folder = found.resolve().parent
    has_folder = not feature and (found.name == BRIEF or folder.parent == (intake.root / artifacts).resolve())
    inside = has_folder and intake.root in folder.parents
    _set_folder(intake, folder if inside else artifacts / _folder_name(feature or found.stem), DRAFT)
    return intake


def for_bootstrap(options: Options, folder: Path | None) -> Intake:
    intake = _project("bootstrap", "Document the code as it is, for an engineer who is new to it.", options)
    place = folder if folder and folder.is_dir() else intake.root / (folder or "")
    if not place.is_dir() or (top := _within(intake.root, place)) is None:
        raise InputError(f"{folder} is not a folder in the root, {intake.root}", "name the project with --root")
    intake.arguments["top"] = "" if top == "." else top
    return intake


def for_drift(options: Options, documents: list[Path]) -> Intake:
    intake = _project("drift", "Find where the documents no longer match the source code.", options)
    picker = Picker(intake.root)
    for document in documents or [intake.root]:
        place = document if document.exists() else intake.root / document
        if not place.exists() or (path := _within(intake.root, place)) is None:
            raise InputError(f"there is no {document} in the root, {intake.root}")
        for pattern in [path] if place.is_file() else [f"{path}/**/*.{suffix}" for suffix in _DOCUMENTS]:
            picker.add(pattern.removeprefix("./"))
    found = [
        path for path, named in picker.picked.items() if named or not (is_hidden(path) or _is_history(Path(path).name))
    ]
    if not found:
        raise InputError("there is no document to compare", "`tour design bootstrap` writes some")
    intake.task = intake.task.model_copy(update={"materials": [".", *found]})
    intake.added |= {drift.schema_path(path): json.dumps(drift.schema_for(path)).encode() for path in found}
    typed = shlex.join(map(paths.from_disk, documents))
    intake.arguments |= {"documents": found, "as_typed": f"{typed} {intake.arguments['flags']}"}
    return intake
