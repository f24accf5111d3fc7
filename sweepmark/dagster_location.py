"""The module from which Dagster's processes load their definitions."""

import os

from orchestration.dagster.definitions import build_definitions
from orchestration.dagster.project import Project
from orchestration.dagster.settings import parse_settings
from sweepmark.cli.scheduling import STORE_VARIABLE
from sweepmark.config import network_settings, schedule_tables
from warehouse.store.store import Store

definitions = build_definitions(
    Project(Store(os.environ[STORE_VARIABLE]), parse_settings(schedule_tables()), network_settings())
)
