"""What each design command starts from."""

import json
import os
import re
import shlex
from dataclasses import replace
from pathlib import Path

from tour.api.intake import Intake, routing_for
from tour.api.options import Options
from tour.design import drift
from tour.design.brainstorm import BRIEF
from tour.design.draft import DRAFT
from tour.design.stages import STAGES
from tour.files.snapshot import MaterialPicker
from tour.review.blinding import is_hidden
from tour.review.personas import read_personas
from tour.schema import paths
from tour.schema.arguments import (
    Arguments,
    BootstrapArguments,
    BrainstormArguments,
    CritiqueArguments,
    DocumentArguments,
    DraftArguments,
    DriftArguments,
    ResolveArguments,
    ReviewArguments,
)
from tour.schema.errors import InputError
from tour.schema.reader import Source, read_text
from tour.schema.task import Task
from tour.schema.text import fingerprint, slug

MAX_DOCUMENT = 1_000_000  # characters
DEFAULT_ARTIFACTS = Path("docs/design")
_DOCUMENT_SUFFIXES = ("md", "MD", "markdown", "rst", "adoc")
_is_history = paths.named_like("changelog.*", "changes.*", "history.*", "news.*", "licen[cs]e*", "code_of_conduct.*")


def for_review(
    options: Options,
    document: Path,
    request: str,
    personas: Path | None,
    artifacts: Path,
    stages: str,
    interactive: bool,
) -> Intake:
    common = _critique(options, document, request, personas, artifacts)
    arguments = ReviewArguments(**dict(common), stages=_stage_codes(stages), interactive=interactive)
    goal = f"Review {arguments.as_typed}."
    return _intake(options, arguments, goal, {arguments.document: document.read_bytes()})


def for_resolve(
    options: Options, document: Path, request: str, personas: Path | None, artifacts: Path, loop: bool
) -> Intake:
    common = _critique(options, document, request, personas, artifacts)
    arguments = ResolveArguments(**dict(common), loop=loop)
    goal = f"Resolve {arguments.as_typed}."
    return _intake(options, arguments, goal, {arguments.document: document.read_bytes()})


def for_brainstorm(options: Options, idea: str, feature: str, artifacts: Path) -> Intake:
    if not idea.strip():
        raise InputError("the idea is empty")
    root = _root(options)
    first_words = " ".join(idea.split()[:6])
    folder = _artifact_folder(root, artifacts / _folder_name(feature or first_words))
    flags = _as_flags(root=options.root, artifacts=_unless_default(artifacts))
    arguments = BrainstormArguments(folder=folder, flags=flags)
    return _intake(options, arguments, paths.from_disk(idea), _earlier_version(root, f"{folder}/{BRIEF}"))


def for_draft(options: Options, brief: Path | None, feature: str, artifacts: Path) -> Intake:
    root = _root(options)
    brief = brief or _latest_brief(root, artifacts, feature)
    common = _document(root, brief, _as_flags(root=options.root, artifacts=_unless_default(artifacts)))
    beside_brief = brief.resolve().parent
    is_feature_folder = brief.name == BRIEF or beside_brief.parent == (root / artifacts).resolve()
    if is_feature_folder and not feature and root in beside_brief.parents:
        folder = _artifact_folder(root, beside_brief)
    else:
        folder = _artifact_folder(root, artifacts / _folder_name(feature or brief.stem))
    arguments = DraftArguments(**dict(common), folder=folder)
    added = {arguments.document: brief.read_bytes()} | _earlier_version(root, f"{folder}/{DRAFT}")
    return _intake(options, arguments, "Draft a design from its brief.", added)


def for_bootstrap(options: Options, folder: Path | None) -> Intake:
    root = _root(options)
    place = folder
    if place is None or not place.is_dir():
        place = root / (folder or "")
    top = _within(root, place)
    if top is None or not place.is_dir():
        raise InputError(f"{folder} is not a folder in the root, {root}", "name the project with --root")
    arguments = BootstrapArguments(top="" if top == "." else top, flags=_as_flags(root=options.root))
    return _intake(options, arguments, "Document the code as it is, for an engineer who is new to it.", {})


def for_drift(options: Options, documents: list[Path]) -> Intake:
    found = _documents_to_compare(_root(options), documents)
    flags = _as_flags(root=options.root)
    typed = shlex.join(map(paths.from_disk, documents))
    arguments = DriftArguments(documents=found, as_typed=f"{typed} {flags}", flags=flags)
    schemas = {drift.schema_path(path): json.dumps(drift.schema_for(path)).encode() for path in found}
    intake = _intake(options, arguments, "Find where the documents no longer match the source code.", schemas)
    return replace(intake, task=intake.task.model_copy(update={"materials": [".", *found]}))


def _intake(options: Options, arguments: Arguments, goal: str, added: dict[str, bytes]) -> Intake:
    routing = routing_for(options.routing, Path(options.root or "."))
    task = Task(goal=goal, materials=["."])
    return Intake(arguments, task, _root(options), routing, Source(arguments.kind), added=added)


def _root(options: Options) -> Path:
    root = Path(options.root or ".").resolve()
    if not root.is_dir():
        raise InputError(f"the root {root} is not a folder", where="--root")
    return root


def _as_flags(**given: paths.AnyPath | None) -> str:
    flags = [f"--{name} {shlex.quote(paths.from_disk(value))}" for name, value in given.items() if value]
    return " ".join(flags)


def _unless_default(artifacts: Path) -> Path | None:
    return None if artifacts == DEFAULT_ARTIFACTS else artifacts


def _within(root: Path, place: Path) -> str | None:
    real = place.resolve()
    if not real.is_relative_to(root):
        return None
    return paths.from_disk(real.relative_to(root))


def _document(root: Path, file: Path, flags: str) -> DocumentArguments:
    """The document is the user's own argument, so it may be ignored by git, or lie outside the root."""
    if not 0 < len(read_text(file).strip()) <= MAX_DOCUMENT:
        raise InputError(f"{file} is empty, or longer than the limit of {MAX_DOCUMENT:,} characters")
    return DocumentArguments(
        document=_within(root, file) or paths.from_disk(file.name),
        place=paths.from_disk(file.resolve()),
        as_typed=paths.from_disk(file),
        flags=flags,
    )


def _critique(options: Options, file: Path, request: str, personas: Path | None, artifacts: Path) -> CritiqueArguments:
    root = _root(options)
    flags = _as_flags(root=options.root, artifacts=_unless_default(artifacts), request=request, personas=personas)
    document = _document(root, file, flags)
    request_text = _request_text(request)
    if personas and not personas.is_dir():
        raise InputError(f"--personas: {personas} is not a folder")
    own_personas = read_personas(personas or root / artifacts / "personas")
    return CritiqueArguments(**dict(document), request=request_text, personas=own_personas)


def _request_text(request: str) -> str:
    looks_like_file = " " not in request and re.search(r"/|\.\w+$", request)
    if looks_like_file or os.path.isfile(request):
        return read_text(Path(request)).strip()
    return paths.from_disk(request).strip()


def _stage_codes(stages: str) -> list[str]:
    """A stage is named by its code or its number. With none named, all are meant."""
    codes = {}
    for number, stage in enumerate(STAGES, 1):
        codes[stage.code] = stage.code
        codes[str(number)] = stage.code
    names = stages.upper().replace(",", " ").split()
    for name in names:
        if name not in codes:
            raise InputError(f'--stages: there is no stage "{name}"', f"choose from: {', '.join(codes)}")
    return [codes[name] for name in names or codes]


def _folder_name(feature: str) -> str:
    return slug(feature, 48) or f"feature-{fingerprint(feature)[:6]}"


def _artifact_folder(root: Path, folder: Path) -> str:
    path = _within(root, root / folder)
    if path is None or paths.in_git(path):
        raise InputError(f"the artifact folder {folder} is outside the root", "choose another with --artifacts")
    return path


def _earlier_version(root: Path, path: str) -> dict[str, bytes]:
    """The file that a command is about to write, if it is there. In the snapshot it can be kept and replaced."""
    file = root / paths.on_disk(path)
    if not file.is_file():
        return {}
    return {path: file.read_bytes()}


def _latest_brief(root: Path, artifacts: Path, feature: str) -> Path:
    folders = _folder_name(feature) if feature else "*"
    briefs = list((root / artifacts).glob(f"{folders}/{BRIEF}"))
    if not briefs:
        hint = 'name one, or make one with `tour design brainstorm "your idea"`'
        raise InputError(f"there is no brief in {artifacts}", hint)
    latest = max(briefs, key=lambda file: file.stat().st_mtime)
    return Path(os.path.relpath(latest))


def _documents_to_compare(root: Path, documents: list[Path]) -> list[str]:
    picker = MaterialPicker(root)
    for document in documents or [root]:
        place = document if document.exists() else root / document
        path = _within(root, place)
        if path is None or not place.exists():
            raise InputError(f"there is no {document} in the root, {root}")
        if place.is_file():
            picker.add(path)
            continue
        for suffix in _DOCUMENT_SUFFIXES:
            picker.add(f"{path}/**/*.{suffix}".removeprefix("./"))
    found = []
    for path, is_named in picker.picked.items():
        is_left_out = is_hidden(path) or _is_history(Path(path).name)
        if is_named or not is_left_out:
            found.append(path)
    if not found:
        raise InputError("there is no document to compare", "`tour design bootstrap` writes some")
    return found
