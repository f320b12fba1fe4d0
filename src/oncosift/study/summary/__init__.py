"""The figures of a study that counts alone cannot give, computed once from its held-out predictions."""

from oncosift.study.summary.detection import summarise
from oncosift.study.summary.origin import summarise_origin

__all__ = ["summarise", "summarise_origin"]
