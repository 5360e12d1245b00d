"""`piiaudit maskers` lists the kinds of masker and their options."""

from typing import Annotated

import typer
from rich import box
from rich.table import Table

from piiaudit.commands.common import console
from piiaudit.maskers.kind import Kind
from piiaudit.maskers.options import Text
from piiaudit.maskers.registry import kind_of, kinds
from piiaudit.maskers.spec import Spec


def maskers(kind: Annotated[str | None, typer.Argument(help="The kind whose options to show.")] = None) -> None:
    """List the kinds of masker, or show one kind's options."""
    if kind:
        _print_options(kind_of(Spec.parse(kind)))
        return
    table = Table("Spec", "Masker", "Texts go to", "Languages", box=box.SIMPLE_HEAD)
    for masker_kind in kinds().values():
        table.add_row(
            masker_kind.usage,
            masker_kind.title,
            _destination(masker_kind),
            ", ".join(masker_kind.languages) or "its own",
        )
    console.print(table)
    console.print("For one kind's options: piiaudit maskers KIND")


def _destination(kind: Kind) -> str:
    if kind.paid:
        return "a paid service"
    if kind.remote:
        return "a service"
    return "this machine only"


def _print_options(kind: Kind) -> None:
    console.print(f"{kind.usage}[?option=value&…]", style="bold")
    console.print(f"{kind.title}. {kind.about}", soft_wrap=True)
    if kind.target:
        console.print(f"{kind.target.name} is {kind.target.help}.", soft_wrap=True)
    console.print(f'For example: --masker "{kind.example}"', soft_wrap=True)
    table = Table(box=box.SIMPLE_HEAD)
    for heading in ("Option", "Meaning", "Default"):
        table.add_column(heading, overflow="fold")
    for option in kind.options:
        variable = f"${option.variable}" if isinstance(option, Text) and option.variable else ""
        table.add_row(f"{option.name}={option.value_hint}", option.help, option.default_text or variable)
    if kind.options:
        console.print(table)
