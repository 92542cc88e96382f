"""What the programs in a `bin` folder need from beside it.

A folder with a `bin` may be an installation, or may be where the user keeps projects. So its other parts are shown
only if it bears the mark of a known kind, and then only those of that kind: ~/.cargo also holds credentials.
"""

import glob
from pathlib import Path

_LIBRARIES = "lib lib64 libexec include share"
# A glob that marks each kind, and the globs of its parts.
_KINDS = {
    "pyvenv.cfg": f"{_LIBRARIES} pyvenv.cfg",
    "conda-meta": f"{_LIBRARIES} ssl *-conda-*",
    "Cellar": f"{_LIBRARIES} Cellar opt",
    "lib/python3*/os.py": f"{_LIBRARIES} ssl",
    "lib/pypy3*/os.py": _LIBRARIES,
    "lib/python3*/site-packages": "lib/python3*",
    "lib/node_modules": "lib/node_modules include/node",
    "lib/ruby": "lib/ruby include/ruby-*",
    "lib/perl5": "lib/perl5",
    "lib/rustlib": "lib libexec",
    "lib/gcc": _LIBRARIES,
    "lib/clang": _LIBRARIES,
    "lib/jrt-fs.jar": "lib include jmods release conf",
    "lib/*.jar": "lib/*.jar lib/plugins lib/agents lib/ext jre",
    "boot/plexus-classworlds*": "lib boot",
    "pkg/tool": "lib pkg src go.env VERSION",
    "pkg/mod": "pkg/mod",
    "registry/index": "registry",
    "shims": "bin shims libexec versions version plugins pyenv.d rbenv.d installs",
    "libexec/*env": "libexec versions version plugins pyenv.d rbenv.d",
    "asdf.sh": "lib",
}
_SHARED_LIBRARIES = "lib/*.so lib/*.so.* lib/*.dylib lib64/*.so lib64/*.so.*"
_NAMED_AFTER_A_PROGRAM = ("lib", "libexec", "share")


def needed_by(folder: Path, home: Path) -> list[Path]:
    """The folder, and the places beside it that its programs may need."""
    prefix = folder.parent
    if folder.name not in ("bin", "shims") or home.is_relative_to(prefix):
        return [folder]
    if prefix == home / ".local":  # its `share` holds the user's own data
        return [folder, prefix / "lib"]
    patterns = _SHARED_LIBRARIES.split()
    for mark, parts in _KINDS.items():
        if glob.glob(mark, root_dir=prefix):
            patterns += parts.split()
    places = [folder]
    for pattern in patterns:
        places += [prefix / name for name in glob.glob(pattern, root_dir=prefix)]
    for program in folder.glob("*"):
        places += [prefix / part / program.name for part in _NAMED_AFTER_A_PROGRAM]
    return places
