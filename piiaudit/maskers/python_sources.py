"""Find the files that make up a user's own Python module, without running any of them."""

import ast
import os
import site
import sys
import sysconfig
from collections.abc import Iterator
from importlib.machinery import PathFinder
from pathlib import Path
from typing import NamedTuple


class ModuleFiles(NamedTuple):
    """A module's files, by their paths from the folder that it is imported from."""

    sources: dict[str, bytes]
    # The other files and folders that the sources name. They may hold secrets, so they are never passed on.
    data: dict[str, Path]


def module_folder(module: str) -> str | None:
    """Return the folder that the module would be imported from, unless it is among this environment's packages."""
    installed = (sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages())
    folders = [str(Path(folder).absolute()) for folder in sys.path if not folder.startswith(installed)]
    top_level = module.partition(".")[0]
    return next((folder for folder in folders if PathFinder.find_spec(top_level, [folder])), None)


def module_files(module: str) -> ModuleFiles:
    """Read the module's source and that of all it imports from the same folder, and list the data that they name."""
    found = ModuleFiles({}, {})
    folder = module_folder(module)
    if folder is None:
        return found
    root = Path(folder)
    to_read = list(_source_files(root, module))
    while to_read:
        file = to_read.pop()
        name = file.relative_to(root).as_posix()
        if name in found.sources:
            continue
        found.sources[name] = file.read_bytes()
        for node in ast.walk(ast.parse(found.sources[name])):
            for imported in _modules_named(node, package=file.relative_to(root).parent.parts):
                to_read += _source_files(root, imported)
            found.data.update({path.relative_to(root).as_posix(): path for path in _data_named(node, root, file)})
    return found


def _source_files(root: Path, module: str) -> Iterator[Path]:
    """Yield the files under `root` that importing this module runs: its packages' and its own."""
    parts = module.split(".")
    if parts[0] == "piiaudit" or not all(map(str.isidentifier, parts)):
        return
    for length in range(1, len(parts) + 1):
        path = root.joinpath(*parts[:length])
        yield from filter(os.path.isfile, (path / "__init__.py", path.with_suffix(".py")))


def _modules_named(node: ast.AST, package: tuple[str, ...]) -> list[str]:
    """Return the full names of what a node may import. `package` is where relative imports start."""
    match node:
        case ast.Import(names):
            return [alias.name for alias in names]
        case ast.ImportFrom(module, names, level):
            start = package[: len(package) - level + 1] if level else ()
            return [".".join(filter(None, (*start, module, alias.name.rstrip("*")))) for alias in names]
        case ast.Call(ast.Name("import_module") | ast.Attribute(attr="import_module"), [ast.Constant(str(name)), *_]):
            return [name]
    return []


def _data_named(node: ast.AST, root: Path, source: Path) -> Iterator[Path]:
    """Yield what a string in the source names beside that source or in `root`, unless that is Python code."""
    if not (isinstance(node, ast.Constant) and isinstance(node.value, str)):
        return
    named = Path(node.value)
    if named.is_absolute() or not named.parts or ".." in named.parts:
        return
    for path in (source.parent / named, root / named):
        # Unlike `Path.exists`, this takes any string, such as one that is too long for a file's name.
        if os.path.exists(path) and path.suffix != ".py" and not any(path.glob("*.py")):  # noqa: PTH110
            yield path
