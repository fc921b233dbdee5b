"""The command line: thin commands, each importing its work only when it runs."""

import io
import sys

import typer

from . import graphs, plugins, ranking, results, suites

app = typer.Typer(
    help="Benchmark node embeddings.",
    add_completion=False,
    no_args_is_help=True,
    rich_markup_mode=None,  # its tables cut the options' names short
    pretty_exceptions_enable=False,
)


@app.callback()
def _escape_what_the_terminal_cannot_show() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")


app.command("run")(suites.run)
app.command("rank")(ranking.rank)
app.command("fetch")(suites.fetch)
app.command("report")(results.report)
app.command("compare")(results.compare)
app.command("list")(plugins.list_)
app.command("inspect")(graphs.inspect)
app.command("eval")(graphs.evaluate)
app.command("embed")(graphs.embed)
app.command("predict")(graphs.predict)
app.command("export")(graphs.export)
app.command("new")(plugins.new)
app.command("check")(plugins.check)
app.add_typer(results.cache_app, name="cache")
