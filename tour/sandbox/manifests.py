"""The files that say what a project depends on. When one changes, the task's `setup` runs again."""

import posixpath
import re

from tour.schema import paths

_NAMES = """
    *.lock *.lockb *.lockfile *-lock.json *-lock.yaml *.lock.json
    package.json npm-shrinkwrap.json pnpm-workspace.yaml deno.json deno.jsonc .npmrc .yarnrc.yml .nvmrc
    pyproject.toml setup.py setup.cfg Pipfile uv.toml pixi.toml pylock*.toml .python-version environment.y*ml
    *requirements*.txt *requirements*.in constraints*.txt
    Cargo.toml go.mod go.sum go.work go.work.sum Gemfile *.gemspec composer.json mix.exs pubspec.yaml
    pom.xml *.gradle *.gradle.kts libs.versions.toml build.sbt *.csproj *.fsproj Directory.Packages.props
    Package.swift Package.resolved conanfile.* vcpkg.json
"""
USUAL_NAMES = ("package.json", "pyproject.toml", "requirements.txt", "Cargo.toml", "go.mod", "Gemfile", "pom.xml")
_has_manifest_name = paths.named_like(*_NAMES.split())
_WORD = re.compile(r"[^\s;&|<>()'\"=]+")


def is_manifest(path: str, setup: str) -> bool:
    """A file that `setup` itself names, such as a script, counts too."""
    folder, name = posixpath.split(path)
    if _has_manifest_name(name) or posixpath.basename(folder) == "requirements":
        return True
    return name in setup and path in map(posixpath.normpath, _WORD.findall(setup))
