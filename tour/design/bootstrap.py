"""`tour design bootstrap`: a README.md for each source folder, written between markers of its own."""

import posixpath
import re
import shlex
from dataclasses import dataclass

from tour.checks.symbols import is_source
from tour.design.lots import WORK_FOLDER, run_lots
from tour.engine.run import Run
from tour.files.workspace import Workspace
from tour.journal.questions import Question
from tour.llm.prompts import render
from tour.schema import paths
from tour.schema.arguments import BootstrapArguments
from tour.schema.attempt import Changes
from tour.schema.encoding import DecodedText, decode
from tour.schema.errors import Paused
from tour.schema.events import Concluded, Proposed
from tour.schema.task import DONE, REPAIR, Criterion, Lot
from tour.schema.text import count, fingerprint, slug, some, unique

MOST_UNASKED = 15
MARK = "<!-- tour:"
_SECTION = re.compile(r"<!-- tour:begin (\w+)[^>]*-->.*?<!-- tour:end -->", re.DOTALL)
_HEADINGS = ("Overview", "Interface", "Invariants", "Side effects", "How to test")
_is_vendored = paths.named_like(
    "vendor", "vendored", "_vendor", "third[_-]party", "site-packages", "dist", "build", ".*"
)
_is_test = paths.named_like(
    *(
        "test",
        "tests",
        "__tests__",
        "testdata",
        "test_*",
        "*_test.*",
        "*.test.*",
        "*.spec.*",
        "conftest.py",
        "*Test.java",
    )
)


@dataclass
class Folder:
    path: str  # empty for the root
    sources: list[str]
    children: list["Folder"]
    readme: str
    saved: DecodedText
    digest: str  # of its sources and those below, so that a second run knows that nothing has changed

    @property
    def is_current(self) -> bool:
        section = _SECTION.search(self.saved.raw)
        return bool(section and section[1] == self.digest)

    @property
    def is_unsafe(self) -> bool:
        """Whether its section could not be replaced without touching people's text."""
        try:
            self.with_section("")
        except ValueError:
            return True
        return len(re.findall(r"<!-- tour:(?:begin|end) ", self.saved.raw)) != 2 * bool(_SECTION.search(self.saved.raw))

    def with_section(self, text: str) -> bytes:
        """Every byte outside the markers stays as it is."""
        saved = self.saved
        begin = (
            f"<!-- tour:begin {self.digest} (model-written by `tour design bootstrap`, which replaces this part) -->"
        )
        section, found = f"{begin}\n{text.strip()}\n<!-- tour:end -->", _SECTION.search(saved.raw)
        if found:
            return saved.spliced(*found.span(), section, "xmlcharrefreplace")
        gap = "" if not saved.raw else "\n" if saved.text.endswith("\n") else "\n\n"
        added = saved.with_line_ends(f"{gap}{section}\n").encode(saved.encoding, "xmlcharrefreplace")
        return saved.mark + saved.body + added


def source_folders(files: Workspace, top: str) -> list[Folder]:
    """Each after those inside it."""
    sources: dict[str, list[str]] = {}
    start = f"{top}/" if top else ""
    for path in files.select(start or "."):
        if (
            is_source(path)
            and files[path].size
            and not any(_is_vendored(n) or _is_test(n) for n in path[len(start) :].split("/"))
        ):
            sources.setdefault(posixpath.dirname(path), []).append(path)
    readmes = {posixpath.dirname(path): path for path in files.all() if posixpath.basename(path).lower() == "readme.md"}
    folders: list[Folder] = []
    orphans: list[Folder] = []
    for path in sorted(
        {*sources, top} if sources else (), key=lambda path: (-len(paths.parents(path)) - bool(path), path)
    ):
        children = [each for each in orphans if not path or each.path.startswith(f"{path}/")]
        readme, own = readmes.get(path, posixpath.join(path, "README.md")), sources.get(path, [])
        saved = (decode(files.read(readme)) if files.entry(readme) else None) or DecodedText()
        digest = fingerprint(files.hashes(*own), [child.digest for child in children])[:12]
        folders.append(folder := Folder(path, own, children, readme, saved, digest))
        orphans = [*(each for each in orphans if each not in children), folder]
    return folders


async def bootstrap(run: Run, arguments: BootstrapArguments, *, will_apply: bool) -> bool:
    run.journal.emit(Proposed(key="proposed/nothing", changes={}))
    folders = source_folders(run.files, arguments.top)
    root = run.state.root
    unseen = [
        each for each in folders if not run.files.entry(each.readme) and (root / paths.on_disk(each.readme)).exists()
    ]
    unsafe = [each.readme for each in folders if each.is_unsafe or each in unseen or run.files.target_of(each.readme)]
    # Once the READMEs are applied they are on the disk too, so a resume keeps to what was found at first.
    if (broken := run.journal.recalled("unsafe", list[str])) is None:
        broken = run.journal.remember("unsafe", list[str], unsafe)
    if broken:
        run.journal.note(
            f"left alone, being ignored by git, a link, in mixed encodings or with a stray tour marker: {some(broken)}"
        )
    stale = [folder for folder in folders if not folder.is_current and folder.readme not in broken]
    if len(stale) > MOST_UNASKED:
        text = f"There are {len(stale)} folders to document: {some([folder.path or '.' for folder in stale])}. Go on?"
        if await run.user.answer("folders", Question("folders", text, ("yes", "no"), "yes", passing="no")) == "no":
            raise Paused("you chose not to document so many folders", "name a smaller folder, or go on")
    taken = {DONE, REPAIR}
    ids = {folder.path: unique(slug(folder.path, 100) or "root", taken) for folder in stale}
    passed = await run_lots(run, [_lot(run, folder, ids, is_top=folder is folders[-1]) for folder in stale])
    changes: Changes = {}
    for folder in stale:
        lot = run.state.lots[ids[folder.path]]
        for entry in filter(None, lot.accepted.values()):
            before, text = run.files.entry(folder.readme), run.journal.get(entry.hash).decode()
            changes[folder.readme] = run.journal.put_file(folder.with_section(text), before.mode if before else 0o644)
    run.journal.emit(Proposed(changes=changes))
    current = sum(folder.is_current for folder in folders)
    headline = f"Documented {len(changes)} of {count(len(stale), 'folder')}; {current} up to date"
    command = f"tour apply {shlex.quote(str(run.folder))}" + (" --partial" if not passed else "")
    waits = changes and not (will_apply and passed)
    run.journal.emit(Concluded(headline=headline, next=command if waits else "tour design drift"))
    return passed


def _lot(run: Run, folder: Folder, ids: dict[str, str], *, is_top: bool) -> Lot:
    headings = "(?ms)" + ".*".join(f"^## {heading}$" for heading in _HEADINGS)
    return Lot(
        id=ids[folder.path],
        mission=render("design/bootstrap", folder=folder.path or ".", is_top=is_top, headings=_HEADINGS),
        materials=[*folder.sources, *(child.readme for child in folder.children if child.path not in ids)],
        needs=[ids[child.path] for child in folder.children if child.path in ids],
        tier=run.grid.default if is_top else run.grid.tier_names[0],
        output=posixpath.join(WORK_FOLDER, folder.path, "README.md"),
        criteria=[
            Criterion(text="Every claim is true of the code that it cites."),
            Criterion(text="Each list item cites a file and a symbol that exist.", cites=True),
            Criterion(text="It has the five headings, in order.", matches=headings),
            Criterion(lacks=MARK),
        ],
    )
