"""Ways to share a run, and to read and alter the archive."""

import json
import zipfile

from tests.project import RIGHT, lot, ruling
from tour.sharing.archive import MANIFEST, manifest_of

SECRET = "The safe opens with zebra9351 at night"
QUOTED = "The ferry carried 1,250 passengers in May"


def quoting(request, *evidence, **options):
    """A verdict that also cites these quotes, each a file and its words."""
    verdict = ruling(request, **options)
    for criterion in verdict["criteria"]:
        criterion["evidence"] = [*criterion["evidence"], *({"file": file, "quote": quote} for file, quote in evidence)]
        criterion["reason"] = SECRET
    return verdict


def citing_the_log(request):
    return RIGHT if request.role == "worker" else quoting(request, ("log.txt", QUOTED))


def with_secret(project):
    project.write("log.txt", f"{SECRET}.\n{QUOTED}, on 62 crossings. {SECRET}.\n")


def plain_run(project):
    with_secret(project)
    project.task(lot("a"))
    assert project.run(script=citing_the_log).code == 0


def share(project, *flags):
    return project.tour("share", project.out, "-o", project.base / "result.zip", *flags)


def members_of(project):
    with zipfile.ZipFile(project.base / "result.zip") as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def shared(project, *flags):
    """The members of a new archive, which must pass its audit."""
    ended = share(project, *flags)
    assert ended.code == 0, ended.err
    audited = project.tour("audit", project.base / "result.zip")
    assert audited.code == 0, audited.out
    return members_of(project)


def report_of(members):
    return json.loads(members["report.json"])


def holders(members, text="zebra"):
    return [name for name, content in members.items() if text.encode() in content]


def audit_of(project, members, *more, mend_manifest=False):
    """`more` holds further entries, each a name and its content."""
    if mend_manifest:
        members = members | {MANIFEST: manifest_of(members)}
    forged = project.base / "forged.zip"
    with zipfile.ZipFile(forged, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in (*members.items(), *more):
            archive.writestr(name, content)
    return project.tour("audit", forged)
