"""The demo: the whole path from a file to a report, on simulated data."""

import logging

import polars as pl

from oncosift.errors import OncosiftError
from oncosift.ingestion import ingest
from oncosift.reporting import report
from oncosift.running import run
from oncosift.simulation import simulate
from oncosift.warehouse.catalogue import cohorts, remove, studies
from oncosift.warehouse.connection import Database, locate

log = logging.getLogger(__name__)

NAME = "demo"


def demo(*, jobs: int | None = None, db: Database = None) -> pl.DataFrame:
    """Simulate a cohort, ingest it, run the default models and write a report. Return the leaderboard.

    The simulated file and the report are written beside the warehouse.
    """
    _clear_earlier_demo(db)
    file, page = (locate(db).with_name(f"oncosift-{NAME}-simulated{suffix}") for suffix in (".csv", ".html"))
    simulate(NAME, file)
    ingest(file, name=NAME, outcome="diagnosis", case=["cancer"], replace=True, db=db)
    leaderboard = run(NAME, name=NAME, jobs=jobs, db=db)
    report(NAME, page, db=db)
    log.info("The report is in %s.", page)
    return leaderboard


def _clear_earlier_demo(db: Database) -> None:
    """Make room for the demo, but never at the cost of a user's own work."""
    if not locate(db).exists():
        return
    earlier = studies(db=db).filter(study=NAME)
    if cohorts(db=db).filter(cohort=NAME, is_simulated=False).height or (earlier["cohort"] != NAME).any():
        raise OncosiftError(f"Your own cohort or study is named {NAME!r}. Run the demo with another --db.")
    if earlier.height:
        remove("study", NAME, db=db)
