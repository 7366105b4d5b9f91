"""A user's Python file, with the files beside it that it needs."""

import ast
import os
from collections.abc import Iterator
from pathlib import Path

from cogvsa.lab.people.tables import file_and_sheet

#: Files of these kinds are taken for materials when the code names them.
DATA = frozenset({".csv", ".tsv", ".xlsx", ".txt", ".json", ".npy", ".npz"})


def source_files(source: Path, *people: str | os.PathLike[str] | None) -> dict[str, bytes]:
    """The content of `source`, of the modules beside it that it imports, and of data they name.

    The keys are paths from the folder of `source`. The files of `people` are left out.
    """
    private = [file_and_sheet(Path(each))[0] for each in people if each]
    files: dict[str, bytes] = {}
    pending = [source.name]
    while pending:
        name = pending.pop()
        if name not in files and os.path.isfile(path := source.parent / name):
            if any(os.path.samefile(path, each) for each in private):
                continue
            files[name] = path.read_bytes()
            if path.suffix == ".py":
                pending += _mentioned(files[name], Path(name).parent)
    return dict(sorted(files.items()))


def _mentioned(code: bytes, folder: Path) -> Iterator[str]:
    """The paths that a file in `folder` may mean by its imports and its text."""
    try:
        tree = ast.parse(code)
    except SyntaxError:
        return
    for node in ast.walk(tree):
        if isinstance(node, ast.Import | ast.ImportFrom):
            level, above = getattr(node, "level", 0), getattr(node, "module", None) or ""
            base = Path(*folder.parts[: len(folder.parts) + 1 - level]) if level else Path()
            for alias in node.names:
                module = base.joinpath(*above.split("."), *alias.name.split("."))
                for each in (module, *module.parents[:-1]):
                    yield f"{each.as_posix()}.py"
                    yield f"{each.as_posix()}/__init__.py"
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            named = Path(node.value)
            if named.suffix.lower() in DATA and not named.anchor and ".." not in named.parts:
                yield (folder / named).as_posix()
