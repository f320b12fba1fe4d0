"""The `audit` command."""

import click

import oncosift
from oncosift.cli.output import print_rows, say
from oncosift.cli.shared import db_option


@click.command()
@click.argument("cohort")
@db_option
def audit(cohort: str, db: str | None) -> None:
    """Look for shortcuts: things other than biology that predict the outcome."""
    findings = oncosift.audit(cohort, db=db)
    rows = [
        (source, None if auc is None else round(auc, 3), "yes" if is_shortcut else "no", finding)
        for source, auc, is_shortcut, finding in findings["source", "auc", "is_shortcut", "finding"].rows()
    ]
    print_rows(("source", "auc", "shortcut", "finding"), rows, f"Audit of {cohort}")
    shortcuts = findings.filter("is_shortcut")
    say(
        "\nWhat a default study does about each shortcut:" if shortcuts.height else "\nNo shortcut was found."
    )
    for source, subject, action in shortcuts["source", "subject", "action"].rows():
        say(f"- {source}{f' ({subject})' if subject and subject != source else ''}: {action}")
