"""The manual's code runs, its commands parse, and its names and links lead somewhere."""

import ast
import json
import pkgutil
import re
import runpy
import shlex
from pathlib import Path

import pytest
import typer

from cogvsa import lab
from cogvsa.backends import BACKENDS
from cogvsa.cli import app

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("notebooks/*.md")])
NOTEBOOKS = sorted(ROOT.glob("notebooks/*.ipynb"))
BLOCK = re.compile(r"(?:<!-- file: (\S+) -->\n)?```(\w*)\n(.*?)```", re.S)


def over(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda page: str(page.relative_to(ROOT)))


def text_of(page):
    text = page.read_text(encoding="utf-8")
    if page.suffix == ".md":
        return text
    cells = json.loads(text)["cells"]
    return "\n\n".join("".join(cell["source"]) for cell in cells if cell["cell_type"] == "markdown")


def blocks(page, *languages):
    return [code for _, language, code in BLOCK.findall(text_of(page)) if language in languages]


def spans(page):
    return re.findall(r"`([^`]+)`", BLOCK.sub("", text_of(page)))


@over([page for page in PAGES if blocks(page, "python")])
def test_the_examples_run(page, tmp_path, monkeypatch):
    """A page's blocks run in order, and assert their own results."""
    monkeypatch.chdir(tmp_path)
    # Worker processes would spend longer on their imports than on these small jobs.
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")
    for name, _, content in BLOCK.findall(text_of(page)):
        if name:
            Path(name).write_text(content, encoding="utf-8")
    Path("page.py").write_text("\n".join(blocks(page, "python")), encoding="utf-8")
    runpy.run_path("page.py")


@over(PAGES + NOTEBOOKS)
def test_the_names_exist(page):
    """This covers the blocks marked `py`, which need more than a test has, and the prose."""
    code = [ast.unparse(ast.parse(block)) for block in blocks(page, "py")]
    text = "\n".join(code + spans(page))
    for package, rest in set(re.findall(r"(?<![\w./-])(cogvsa|lab)((?:\.\w+)+)", text)):
        pkgutil.resolve_name("cogvsa" + ".lab" * (package == "lab") + rest)


@pytest.fixture(scope="module")
def root():
    return typer.main.get_command(app)


def resolve(command, words):
    """The subcommand that `words` begin with, and the rest of them."""
    while hasattr(command, "commands") and words and re.fullmatch("[a-z]+", words[0]):
        command, words = command.commands[words[0]], words[1:]
    return command, words


@pytest.fixture(scope="module")
def known():
    """The values of some arguments, other than files."""
    experiments, models = {*lab.experiments()}, {*lab.models()}
    return {"experiment": experiments, "model": models | experiments, "backend": {*BACKENDS}}


@over(PAGES + NOTEBOOKS)
def test_the_commands_parse(page, root, known):
    shell = "\n".join(blocks(page, "sh", "console")).replace("\\\n", " ")
    # A command ends at a line's end, a comment, a pipe or the like, unless that is inside quotes.
    pattern = r"""(?:^|\$ |&& |bin/)cogvsa ((?:"[^"]*"|'[^']*'|[^\n#|&;>])+)"""
    for line in re.findall(pattern, shell, re.M):
        command, arguments = resolve(root, shlex.split(line))
        if {"--help", "--version"} & set(arguments):
            continue
        assert not hasattr(command, "commands"), line
        given = command.make_context(command.name, arguments).params
        for option, names in known.items():
            values = given.get(option) or ()
            for value in [values] if isinstance(values, str) else values:
                assert value in names or value.endswith(".py"), line
    # In prose a command has placeholders, and may lack its arguments.
    for span in spans(page):
        if span.startswith("cogvsa "):
            command, _ = resolve(root, span.split()[1:])
            options = {
                flag for each in command.params for flag in (*each.opts, *each.secondary_opts)
            }
            assert set(re.findall(r"(?<!\S)--[\w-]+", span)) <= options | {"--help"}, span


def anchors(page):
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", text_of(page)), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@over(PAGES + NOTEBOOKS)
def test_links_lead_somewhere(page):
    prose = re.sub(r"`[^`]*`", "", BLOCK.sub("", text_of(page)))
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


@pytest.mark.parametrize("pattern", ["docs/*.md", "notebooks/*.ipynb"])
def test_the_index_lists_everything(pattern):
    index = text_of(ROOT / Path(pattern).with_name("README.md"))
    names = [page.name for page in ROOT.glob(pattern) if page.name != "README.md"]
    assert [name for name in names if f"({name})" not in index] == []


def test_the_api_reference_is_current_and_complete():
    made = runpy.run_path(str(ROOT / "docs" / "make_api.py"))["page"]()
    assert re.findall(r".*: $", made, re.M) == [], "These need a docstring or a #: comment."
    current = made == text_of(ROOT / "docs" / "api.md")
    assert current, "Run: python docs/make_api.py"
