"""What the docs name exists: links, files, commands, options and calls, also in blocks that are not run."""

import ast
import inspect
import re
import shlex
from dataclasses import fields
from functools import cache
from itertools import dropwhile, pairwise
from typing import get_args

import pytest
import typer

import vizir
from tests.docs.pages import PAGES, ROOT, blocks_in, prose_in, spans_in, text_of
from vizir_gateway.cli.app import app
from vizir_services.settings import Settings

_VIZIR = typer.main.get_command(app)
_OTHER_PROGRAMS = {"curl", "docker", "export", "grpcurl", "mkdir", "openssl", "pip", "python", "touch"}


def broken_links(page, text):
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", re.sub(r"`[^`]*`", "", prose_in(text))):
        path, _, anchor = link.partition("#")
        target = (ROOT / page).parent / path if path else ROOT / page
        if not target.exists() or (anchor and anchor not in _anchors(target.read_text())):
            yield link


def _anchors(text):
    headings = re.findall(r"^#+ (.*)", prose_in(text), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def unknown_names(text):
    for block in blocks_in(text):
        if not block.language or not re.fullmatch(r"|norun|file=\S+", block.mark):
            yield f"a block that starts with ```{block.language} {block.mark}"
        elif block.language == "python":
            yield from _unknown_calls(block.code)
        elif block.language in ("sh", "bash", "shell", "console"):
            for line in block.lines:
                yield from _unknown_in_command(line)
    for span in spans_in(text):
        if re.match(r"(vizir|make|pip|python) ", span):
            yield from _unknown_in_command(span)
        elif call := re.match(r"library\.(\w+)(\(|$)", span):
            yield from [span] * (call[1] not in ("sqlite", "proto", *dir(vizir.Library)))
        elif re.fullmatch(r"(vizir|plugins|protos|services|gateway|tests|benchmarks)/[\w/.-]*", span):
            yield from [span] * (not (ROOT / span).exists())
    yield from (name for name in re.findall(r"\bVIZIR_[A-Z_]*[A-Z]\b", text) if name not in _variables())


@cache
def _variables():
    files = [file for part in ("vizir", "services", "gateway") for file in (ROOT / part).rglob("*.py")]
    source = "".join(file.read_text() for file in [*files, ROOT / "docker-compose.yml"])
    return {*re.findall(r"VIZIR_[A-Z_]+", source), *(f"VIZIR_{one.name.upper()}" for one in fields(Settings))}


def _unknown_in_command(line):
    words = list(dropwhile(re.compile(r"[A-Z_]+=").match, shlex.split(line, comments=True)))
    match [words[0].removeprefix(".venv/bin/"), *words[1:]] if words else []:
        case ["vizir", *arguments]:
            yield from _unknown_options(arguments)
        case ["python", "-m", "benchmarks", *arguments]:
            yield from _unknown_subjects(arguments)
        case ["make", target, *settings]:
            makefile = text_of("Makefile")
            yield from [target] * (f"\n{target}:" not in makefile)
            for name, _, value in (setting.partition("=") for setting in settings):
                yield from [name] * (f"$({name})" not in makefile)
                yield from _unknown_subjects(value.split() if name == "BENCH" else [])
        case ["pip", "install", package, *_] if extras := re.search(r"\[(.*)\]", package):
            yield from (
                name for name in extras[1].split(",") if f"\n{name} = [" not in text_of("pyproject.toml")
            )
        case [program, *_] if program not in _OTHER_PROGRAMS:
            yield program


def _unknown_options(arguments):
    command = _VIZIR
    while arguments and not arguments[0].startswith("-") and hasattr(command, "commands"):
        name, *arguments = arguments
        if (command := command.commands.get(name)) is None:
            yield name
            return
    known = {
        "--help",
        *(name for option in command.params for name in (*option.opts, *option.secondary_opts)),
    }
    yield from (
        word for word in arguments if re.match("--?[a-z]", word) and word.partition("=")[0] not in known
    )


def _unknown_subjects(arguments):
    program = text_of("benchmarks/__main__.py")
    for before, word in pairwise(["", *arguments]):
        if not before.startswith("-") and not word.isupper() and f'"{word}"' not in program:
            yield word


def _unknown_calls(code):
    owners = {"vizir": (vizir, ()), "library": (vizir.Library, ("self",))}
    for node in ast.walk(ast.parse(code)):
        match node:
            case ast.Call(ast.Attribute(ast.Name(name), attribute), arguments, keywords) if name in owners:
                owner, first = owners[name]
                try:
                    _bind(getattr(owner, attribute), [*first, *arguments], [one.arg for one in keywords])
                except AttributeError, TypeError:
                    yield ast.unparse(node)


def _bind(function, arguments, keywords):
    signature = inspect.signature(function)
    given = signature.bind(*arguments, **dict.fromkeys(keywords)).arguments
    for name, parameter in signature.parameters.items():
        if parameter.kind is parameter.VAR_KEYWORD:
            for options in get_args(parameter.annotation):  # As in Unpack[SearchOptions].
                if given.get(name, {}).keys() - options.__annotations__.keys():
                    raise TypeError(name)


@pytest.mark.parametrize("page", PAGES)
def test_links_and_anchors_resolve(page):
    assert not list(broken_links(page, text_of(page)))


@pytest.mark.parametrize("page", PAGES)
def test_what_it_names_exists(page):
    assert not list(unknown_names(text_of(page)))


def test_the_index_lists_every_page():
    index = text_of("docs/README.md")
    assert [page for page in PAGES if f"]({page.removeprefix('docs/')})" not in index] == [
        "README.md",
        "docs/README.md",
    ]


@pytest.mark.parametrize("link", ["absent.md", "video.md#absent", "#absent"])
def test_a_wrong_link_is_found(link):
    assert list(broken_links("docs/web.md", f"[a](video.md#shots) [b]({link})")) == [link]


@pytest.mark.parametrize(
    "text",
    [
        "```sh norun\nvizir serve --htp :80\n```",
        "```sh norun\nVIZIR_TOKEN=x .venv/bin/vizir sevre\n```",
        "```sh norun\nvisir serve\n```",
        "```sh norun\nVIZIR_TOKN=x vizir serve\n```",
        "```sh norun\nmake bench BENCH='absent --items 5'\n```",
        "```sh norun\npip install '.[absent]'\n```",
        "```python norun\nlibrary.search(words='bus')\n```",
        "```\nvizir status\n```",
        "`vizir plugins check --absent`",
        "`python -m benchmarks absent`",
        "`make absent`",
        "`library.absent()`",
        "`vizir/absent.py`",
    ],
)
def test_a_wrong_name_is_found(text):
    assert len(list(unknown_names(text))) == 1
