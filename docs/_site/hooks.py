"""Gives the site the pages from outside docs/, so that the same links work in plain Markdown."""

import posixpath
import re
from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files
from reference import api_page

from benchkit._report.html import render_leaderboards

_ROOT = Path(__file__).parents[2]
_MOVED = {
    "README.md": "index.md",
    "CONTRIBUTING.md": "contributing.md",
    "CHANGELOG.md": "changelog.md",
}
_LEADERBOARDS = {
    "standard": "64 dimensions, and the same search for every method. "
    "`blend` is benchkit's own method, and was designed on other graphs.",
    "wide": "512 dimensions, the public splits and the authors' settings. "
    "`blend` is benchkit's own method, and was designed on other graphs.",
    "large": "64 dimensions on larger graphs, for methods that scale. "
    "`blend` is benchkit's own method, and was designed on other graphs.",
    "small": "The terms of `standard`, tried on four graphs at one seed.",
    "blend": "The graphs that `blend` was developed on, at one seed. The terms are `standard`'s, "
    "without the link scorers that use degrees, which flatters `blend` in link ranking. "
    "`blend` is benchkit's own method.",
}
_LINK = re.compile(r"(?<=\]\()[^)#:\s]+(?=[)#])")


def on_files(files: Files, config: MkDocsConfig) -> Files:
    pending = [*_MOVED, *(f"docs/{file.src_uri}" for file in files.documentation_pages())]
    seen = set(pending)
    while pending:
        name = pending.pop()
        content: str | bytes = (_ROOT / name).read_bytes()
        if name.endswith(".md"):
            content, targets = _relinked(name)
            pending += (new := {t for t in targets - seen if (_ROOT / t).is_file()})
            seen |= new
        if present := files.get_file_from_path(_place(name)):
            files.remove(present)
        files.append(File.generated(config, _place(name), content=content))
    files.append(File.generated(config, "reference/api.md", content=api_page()))
    boards = {_ROOT / "results" / name: about for name, about in _LEADERBOARDS.items()}
    page = render_leaderboards(
        boards, {"The terms": "leaderboard.html", "The manual": "index.html"}
    )
    files.append(File.generated(config, "leaderboards.html", content=page))
    return files


def _place(name: str) -> str:
    """Of a file of the repository, within the site."""
    if name.startswith("docs/"):
        return name.removeprefix("docs/")
    return _MOVED.get(name, f"project/{name.lstrip('.')}")


def _relinked(name: str) -> tuple[str, set[str]]:
    """A page with the site's paths in its links, and the files that they lead to."""
    targets = set()

    def moved(link: re.Match[str]) -> str:
        targets.add(target := posixpath.normpath(posixpath.join(posixpath.dirname(name), link[0])))
        return posixpath.relpath(_place(target), posixpath.dirname(_place(name)) or ".")

    text = _LINK.sub(moved, (_ROOT / name).read_text("utf-8"))
    if name.startswith("results/"):
        text = text.replace("] [", r"] \[")  # or a score's flags are taken for a link
    return re.sub(r"<(table|tr|td)\b", r'<\1 markdown="block"', text), targets
