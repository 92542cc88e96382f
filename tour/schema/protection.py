"""The entries of a task's `protect`: a glob, or the files under one that exist when the run starts."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from tour.schema import paths
from tour.schema.fields import OneOrMany, Pattern, UserFileModel, fault, listed


class ExistingFiles(UserFileModel):
    existing: Annotated[list[Pattern], OneOrMany, Field(min_length=1)] = Field(
        description="Globs whose files no lot may change or delete, though it may add new ones."
    )

    def __str__(self) -> str:
        return f"the project's existing files in {', '.join(self.existing)} (new files may be added there)"


def _protection(value: Any) -> str | ExistingFiles:
    """The form is chosen here, so that a mistake gets one error and not one for each form."""
    if isinstance(value, dict | ExistingFiles):
        return ExistingFiles.model_validate(value)
    if not isinstance(value, str) or not value:
        raise fault(f'"protect" takes a glob or `existing: GLOB`, not "{value}"')
    return paths.inside(value)


Protection = Annotated[str | ExistingFiles, BeforeValidator(_protection)]
Protections = Annotated[
    list[Protection], BeforeValidator(listed, json_schema_input_type=str | ExistingFiles | list[str | ExistingFiles])
]
