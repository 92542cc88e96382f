"""`tour design …`"""

from pathlib import Path
from typing import Annotated, Any

import typer

from tour.cli.app import OF_ANY_RUN, Flags, app, command

design = typer.Typer(no_args_is_help=True, rich_markup_mode=None)
app.add_typer(design, name="design", help="Write a design, have it attacked blind, and keep documents true.")

_SHARED = f"{OF_ANY_RUN} root yes answers"
Document = Annotated[Path, typer.Argument(metavar="DOC", help="The design, in Markdown.")]
Artifacts = Annotated[Path, typer.Option(metavar="DIR", help="Where documents are kept, in the root.")]
Request = Annotated[str, typer.Option(metavar="FILE|TEXT", help="The original ask, which reviewers then see.")]
Personas = Annotated[
    Path | None, typer.Option(metavar="DIR", help="Your own critic.md and so on. By default <artifacts>/personas.")
]
Feature = Annotated[str, typer.Option(metavar="NAME", help="The feature's subfolder of the artifacts.")]
ARTIFACTS = Path("docs/design")


def _launch(kind: str, flags: Flags, **given: Any) -> None:
    from tour.api import design_intake as intake
    from tour.cli.launch import launch_new

    launch_new(flags, lambda options: getattr(intake, f"for_{kind}")(options, **given))


@command(design, 'tour design brainstorm "Let relatives reserve gifts"', _SHARED)
def brainstorm(
    idea: Annotated[str, typer.Argument(help="The idea, in a sentence.")],
    feature: Feature = "",
    artifacts: Artifacts = ARTIFACTS,
    *,
    flags: Flags,
) -> None:
    """Turn an idea into a brief, through an interview and six blind reviews."""
    _launch("brainstorm", flags, idea=idea, feature=feature, artifacts=artifacts)


@command(design, "tour design draft docs/design/gifts/concepts_brief.md", _SHARED)
def draft(
    brief: Annotated[Path | None, typer.Argument(help="By default the latest brief among the artifacts.")] = None,
    feature: Feature = "",
    artifacts: Artifacts = ARTIFACTS,
    *,
    flags: Flags,
) -> None:
    """Write a design with you, a section at a time."""
    _launch("draft", flags, brief=brief, feature=feature, artifacts=artifacts)


@command(design, "tour design review design.md --request request.md", _SHARED)
def review(
    document: Document,
    request: Request = "",
    stages: Annotated[str, typer.Option(metavar="LIST", help="Some of ZO,CO,CR,ZB,IR, or their numbers.")] = "",
    interactive: Annotated[bool, typer.Option("--interactive", help="Stop after each stage.")] = False,
    personas: Personas = None,
    artifacts: Artifacts = ARTIFACTS,
    *,
    flags: Flags,
) -> None:
    """Have nine blind reviews attack a design."""
    given = {"request": request, "personas": personas, "artifacts": artifacts}
    _launch("review", flags, document=document, stages=stages, interactive=interactive, **given)


@command(design, "tour design resolve design.md --loop --auto-accept", f"{_SHARED} auto_accept decisions")
def resolve(
    document: Document,
    request: Request = "",
    loop: Annotated[
        bool, typer.Option("--loop", help="Review and resolve until two rounds in a row are clean.")
    ] = False,
    personas: Personas = None,
    artifacts: Artifacts = ARTIFACTS,
    *,
    flags: Flags,
) -> None:
    """Have the author answer each finding, and apply the fixes that you accept."""
    _launch("resolve", flags, document=document, request=request, loop=loop, personas=personas, artifacts=artifacts)


@command(design, "tour design bootstrap src --apply", f"{_SHARED} parallel apply")
def bootstrap(
    folder: Annotated[
        Path | None, typer.Argument(metavar="[DIR]", help="The code to document. By default the root.")
    ] = None,
    *,
    flags: Flags,
) -> None:
    """Document existing code, with a README.md for each source folder."""
    _launch("bootstrap", flags, folder=folder)


@command(design, "tour design drift docs/design README.md", f"{_SHARED} parallel reuse")
def drift(
    documents: Annotated[
        list[Path] | None, typer.Argument(metavar="[DOCS]...", help="Files or folders. By default all Markdown.")
    ] = None,
    *,
    flags: Flags,
) -> None:
    """Compare documents with today's source. Exits 1 on drift."""
    _launch("drift", flags, documents=documents or [])
