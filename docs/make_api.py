"""Writes docs/api.md from each package's `__all__` and the first paragraph of each docstring."""

import inspect
import pkgutil
import re
from functools import cached_property
from importlib import import_module
from pathlib import Path

import cogvsa
import cogvsa.tasks
from cogvsa.language.terms import Term

PAGE = Path(__file__).with_name("api.md")
TASKS = [each.name for each in pkgutil.iter_modules(cogvsa.tasks.__path__) if each.ispkg]
PACKAGES = [
    *("cogvsa", "cogvsa.lab", "cogvsa.language", "cogvsa.backends", "cogvsa.tasks"),
    *(f"cogvsa.tasks.{name}" for name in TASKS),
    *("cogvsa.tasks.towers", "cogvsa.vectors", "cogvsa.vectors.traces", "cogvsa.vectors.word2vec"),
    *("cogvsa.backends.loihi", "cogvsa.backends.traces", "cogvsa.backends.transformation"),
    *("cogvsa.compiler", "cogvsa.engine", "cogvsa.errors"),
]
HEAD = """# API reference

Every public name, under the shortest import that gives it. `help(name)` adds its parameters.
This page is made from the docstrings, by `python docs/make_api.py`.
"""


def summary(text):
    return " ".join((text or "").split("\n\n")[0].split()).replace("``", "`")


def comment(name, package):
    """The `#:` comment above a constant or an alias, wherever in the package that is defined."""
    folder = Path(package.__file__).parent
    for path in sorted(folder.rglob("*.py")):
        if found := re.search(rf"((?:^#: .*\n)+){name}\b", path.read_text("utf-8"), re.M):
            return summary(found[1].replace("#: ", ""))
    return ""


def arguments(function):
    """The parameters' names, with the defaults that are short and the same on every machine."""
    shown = []
    for each in inspect.signature(function).parameters.values():
        if each.kind is each.KEYWORD_ONLY and not any(name[0] == "*" for name in shown):
            shown.append("*")
        plain = each.default is None or type(each.default) in (bool, int, float, str)
        default = "" if each.default is each.empty else f"={each.default!r}" if plain else "=..."
        stars = {each.VAR_POSITIONAL: "*", each.VAR_KEYWORD: "**"}.get(each.kind, "")
        if each.name not in ("self", "cls"):
            shown.append(stars + each.name + default)
    return f"({', '.join(shown)})"


def members(cls, public):
    """Its methods and properties, less those that a public base class already lists."""
    listed = {name for base in cls.__mro__[1:] if base in public for name in dir(base)}
    for base in cls.__mro__:
        # The tree of terms is the compiler's business.
        if base is Term or not base.__module__.startswith("cogvsa"):
            continue
        for name, member in vars(base).items():
            if name.startswith("_") or name in listed:
                continue
            listed.add(name)
            if isinstance(member, property | cached_property):
                yield f".{name}", summary(inspect.getdoc(getattr(cls, name)))
            elif inspect.isfunction(getattr(member, "__func__", member)):
                method = getattr(cls, name)
                yield f".{name}{arguments(method)}", summary(inspect.getdoc(method))


def entries():
    """For each package, the call and summary of each name, with those of its members."""
    packages = {}
    for package in map(import_module, PACKAGES):
        own = (name for name, each in vars(package).items() if defined_in(package, name, each))
        packages[package] = {n: getattr(package, n) for n in getattr(package, "__all__", own)}
    public = [each for named in packages.values() for each in named.values()]
    seen = set()
    for package, named in packages.items():
        found = []
        for name, each in sorted(named.items()):
            if (name, id(each)) in seen:
                continue
            seen.add((name, id(each)))
            if inspect.isfunction(each):
                found.append((name + arguments(each), summary(each.__doc__), []))
            elif inspect.isclass(each) and each.__module__.startswith("cogvsa"):
                made = not inspect.isabstract(each) and not issubclass(each, Term | Exception)
                call = name + (arguments(each) if made else "")
                # A dataclass without a docstring is given its signature as one.
                text = "" if (each.__doc__ or "").startswith(f"{name}(") else each.__doc__
                classes = [other for other in public if inspect.isclass(other)]
                found.append((call, summary(text), list(members(each, classes))))
            else:
                found.append((name, comment(name, package), []))
        yield package, found


def defined_in(module, name, each):
    """What is public in a module that has no `__all__`."""
    return not name.startswith("_") and getattr(each, "__module__", None) == module.__name__


def page():
    """The content of api.md."""
    links = (f"[{name}](#{name.replace('.', '')})" for name in PACKAGES)
    lines = [HEAD, ", ".join(links)]
    for package, found in entries():
        lines += ["", f"## {package.__name__}", "", summary(package.__doc__), ""]
        for call, text, inner in found:
            lines.append(f"- **`{call}`**: {text}")
            lines += [f"  - `{member}`: {about}" for member, about in inner]
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
