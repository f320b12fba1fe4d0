"""Read lab files: file -> grid of text -> table -> joined samples -> parsed cells -> cohort."""

from oncosift.ingestion.inspection import Inspection, inspect
from oncosift.ingestion.omega import omega_score
from oncosift.ingestion.sources import as_frame
from oncosift.ingestion.storing import ingest
from oncosift.ingestion.unlabelled import read_samples

__all__ = ["Inspection", "as_frame", "ingest", "inspect", "omega_score", "read_samples"]
