"""Run a study: by our own design, or by a paper's protocol."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import polars as pl

from oncosift.errors import OncosiftError, unknown
from oncosift.options import build
from oncosift.protocols import PROTOCOLS
from oncosift.protocols.protocol import Request
from oncosift.study.bench import study_bench
from oncosift.study.design import Design, gather_settings
from oncosift.study.plan import Role
from oncosift.study.prices import PriceList
from oncosift.warehouse.connection import Database
from oncosift.warehouse.query import sql


def run(
    cohort: str,
    *,
    name: str,
    protocol: str | None = None,
    published_only: bool = False,
    extras: str | Sequence[str] = (),
    prices: str | Path | None = None,
    config: str | Path | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    replace: bool = False,
    db: Database = None,
    **design: Any,
) -> pl.DataFrame:
    """Run a study and return its leaderboard, with that of a protocol's other parts.

    `design` takes the fields of `Design`, such as `models=["sift"]`, `by="sex"` or `seed=1`.
    They override those in the file `config`.
    """
    extras = (extras,) if isinstance(extras, str) else tuple(extras)
    settings = gather_settings(config, design)
    checked = build(Design, settings, "study")
    if protocol is None and (published_only or extras or prices):
        raise OncosiftError("--published-only, --with and --prices belong to a protocol. Add --protocol.")
    if protocol is not None:
        if protocol not in PROTOCOLS:
            raise unknown("protocol", protocol, PROTOCOLS)
        PROTOCOLS[protocol].check(protocol, settings, extras, prices is not None)
    with study_bench(cohort, name, jobs=jobs, scheduler=scheduler, replace=replace, db=db) as bench:
        if protocol is None:
            bench.run([bench.plan(checked, Role(name))])
        else:
            role = Role(name, protocol=protocol, is_published=True)
            price_list = PriceList.read(prices, bench.cohort.markers)
            PROTOCOLS[protocol].run(bench, Request(role, settings, published_only, extras, price_list))
    family = "SELECT study FROM studies WHERE $1 IN (study, parent)"
    return sql(f"FROM leaderboard WHERE study IN ({family})", [name], db=db)
