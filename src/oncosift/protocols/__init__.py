"""The papers' analyses, each a set of plans on one bench."""

import polars as pl

from oncosift.protocols import cohen2018, eledkawy2024, wang2016
from oncosift.warehouse.catalogue import study_record
from oncosift.warehouse.connection import Database
from oncosift.warehouse.query import sql

PROTOCOLS = {
    "cohen2018": cohen2018.PROTOCOL,
    "eledkawy2024": eledkawy2024.PROTOCOL,
    "wang2016": wang2016.PROTOCOL,
}


def protocol_tables(study: str, *, db: Database = None) -> dict[str, pl.DataFrame]:
    """The paper's tables for a study that ran its protocol, by title. Empty for any other study."""
    record = study_record(study, db).row(0, named=True)
    if record["protocol"] not in PROTOCOLS or record["parent"]:
        return {}
    tables = {
        title: sql(query, [study], db=db) for title, query in PROTOCOLS[record["protocol"]].tables.items()
    }
    return {title: rows for title, rows in tables.items() if rows.height}
