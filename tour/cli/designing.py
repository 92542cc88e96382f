"""The commands under `tour design`. Each reads its input with a function of the API, and starts a run."""

from pathlib import Path
from typing import Annotated

import typer

from tour.cli.app import app, command
from tour.cli.flags import OF_ANY_RUN, Flags

design = typer.Typer(no_args_is_help=True, rich_markup_mode=None)
app.add_typer(design, name="design", help="Write a design, have it attacked blind, and keep documents true.")

_OF_ANY_DESIGN_RUN = [*OF_ANY_RUN, "root", "yes", "answers"]
_DEFAULT_ARTIFACTS = Path("docs/design")

DocumentArgument = Annotated[Path, typer.Argument(metavar="DOC", help="The design, in Markdown.")]
ArtifactsOption = Annotated[Path, typer.Option(metavar="DIR", help="Where documents are kept, in the root.")]
RequestOption = Annotated[str, typer.Option(metavar="FILE|TEXT", help="The original ask, which reviewers then see.")]
PersonasOption = Annotated[
    Path | None, typer.Option(metavar="DIR", help="Your own critic.md and so on. By default <artifacts>/personas.")
]
FeatureOption = Annotated[str, typer.Option(metavar="NAME", help="The feature's subfolder of the artifacts.")]


@command(design, 'tour design brainstorm "Let relatives reserve gifts"', _OF_ANY_DESIGN_RUN)
def brainstorm(
    idea: Annotated[str, typer.Argument(help="The idea, in a sentence.")],
    feature: FeatureOption = "",
    artifacts: ArtifactsOption = _DEFAULT_ARTIFACTS,
    *,
    flags: Flags,
) -> None:
    """Turn an idea into a brief, through an interview and six blind reviews."""
    from tour.api.design_intake import for_brainstorm
    from tour.cli.launch import launch_new

    launch_new(flags, lambda options: for_brainstorm(options, idea, feature, artifacts))


@command(design, "tour design draft docs/design/gifts/concepts_brief.md", _OF_ANY_DESIGN_RUN)
def draft(
    brief: Annotated[Path | None, typer.Argument(help="By default the latest brief among the artifacts.")] = None,
    feature: FeatureOption = "",
    artifacts: ArtifactsOption = _DEFAULT_ARTIFACTS,
    *,
    flags: Flags,
) -> None:
    """Write a design with you, a section at a time."""
    from tour.api.design_intake import for_draft
    from tour.cli.launch import launch_new

    launch_new(flags, lambda options: for_draft(options, brief, feature, artifacts))


@command(design, "tour design review design.md --request request.md", _OF_ANY_DESIGN_RUN)
def review(
    document: DocumentArgument,
    request: RequestOption = "",
    stages: Annotated[str, typer.Option(metavar="LIST", help="Some of ZO,CO,CR,ZB,IR, or their numbers.")] = "",
    interactive: Annotated[bool, typer.Option("--interactive", help="Stop after each stage.")] = False,
    personas: PersonasOption = None,
    artifacts: ArtifactsOption = _DEFAULT_ARTIFACTS,
    *,
    flags: Flags,
) -> None:
    """Have nine blind reviews attack a design."""
    from tour.api.design_intake import for_review
    from tour.cli.launch import launch_new

    launch_new(flags, lambda options: for_review(options, document, request, personas, artifacts, stages, interactive))


@command(
    design, "tour design resolve design.md --loop --auto-accept", [*_OF_ANY_DESIGN_RUN, "auto_accept", "decisions"]
)
def resolve(
    document: DocumentArgument,
    request: RequestOption = "",
    loop: Annotated[
        bool, typer.Option("--loop", help="Review and resolve until two rounds in a row are clean.")
    ] = False,
    personas: PersonasOption = None,
    artifacts: ArtifactsOption = _DEFAULT_ARTIFACTS,
    *,
    flags: Flags,
) -> None:
    """Have the author answer each finding, and apply the fixes that you accept."""
    from tour.api.design_intake import for_resolve
    from tour.cli.launch import launch_new

    launch_new(flags, lambda options: for_resolve(options, document, request, personas, artifacts, loop))


@command(design, "tour design bootstrap src --apply", [*_OF_ANY_DESIGN_RUN, "parallel", "apply"])
def bootstrap(
    folder: Annotated[
        Path | None, typer.Argument(metavar="[DIR]", help="The code to document. By default the root.")
    ] = None,
    *,
    flags: Flags,
) -> None:
    """Document existing code, with a README.md for each source folder."""
    from tour.api.design_intake import for_bootstrap
    from tour.cli.launch import launch_new

    launch_new(flags, lambda options: for_bootstrap(options, folder))


@command(design, "tour design drift docs/design README.md", [*_OF_ANY_DESIGN_RUN, "parallel", "reuse"])
def drift(
    documents: Annotated[
        list[Path] | None, typer.Argument(metavar="[DOCS]...", help="Files or folders. By default all Markdown.")
    ] = None,
    *,
    flags: Flags,
) -> None:
    """Compare documents with today's source. Exits 1 on drift."""
    from tour.api.design_intake import for_drift
    from tour.cli.launch import launch_new

    launch_new(flags, lambda options: for_drift(options, documents or []))
