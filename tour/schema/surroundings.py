"""What commands are given besides the materials: the shape of the user's checkout, and the project's environment."""

import re
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator

from tour.schema.fields import Data, fault

_VARIABLE_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")


def _as_mapping(value: Any) -> Any:
    """Other tools write variables as a list of NAME=VALUE. A name with no value is set to nothing."""
    if isinstance(value, str):
        value = [value]
    if isinstance(value, list) and all(isinstance(line, str) and "=" in line for line in value):
        return dict(line.split("=", 1) for line in value)
    if isinstance(value, dict):
        return {name: "" if text is None else text for name, text in value.items()}
    raise fault("expected variables with their values", "write them like `env: {PYTHONPATH: src}`")


def _valid_variables(variables: dict[str, str]) -> dict[str, str]:
    for name, text in variables.items():
        if not _VARIABLE_NAME.fullmatch(name):
            raise fault(f'"{name}" is not the name of a variable', "use ASCII letters, digits and _")
        if "\0" in text:
            raise fault(f"the value of {name} holds a NUL")
    return variables


Variables = Annotated[dict[str, str], BeforeValidator(_as_mapping), AfterValidator(_valid_variables)]


class Checkout(Data):
    """What the snapshot's files do not say of the user's folder. It is frozen with them."""

    links: dict[str, str] = {}  # where each symbolic link points, by its path
    is_repository: bool = False
    tag: str = ""  # the nearest one


NO_CHECKOUT = Checkout()


class Provisions(Data):
    """The keys of a task that a resume reads again, and the mounts that they came to."""

    mount: list[str] = []
    setup: str = ""
    env: dict[str, str] = {}
    from_flags: list[str] = []  # the paths in the root that --mount has named
    mounted: list[str] = []  # with globs expanded, and the default mounts added

    @property
    def keys(self) -> dict[str, Any]:
        """As the task has them."""
        return self.model_dump(include={"mount", "setup", "env"})
