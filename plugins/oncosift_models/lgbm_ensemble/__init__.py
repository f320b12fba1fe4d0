"""The pipeline of Eledkawy et al. 2024 (doi 10.1038/s41598-024-56419-1), all inside the training rows."""

from oncosift_models.lgbm_ensemble.model import LgbmEnsemble

__all__ = ["LgbmEnsemble"]
