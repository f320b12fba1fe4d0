"""`sift`: lines, tails, trees and clouds, blended by how well each predicts held-out people and plates."""

from oncosift_models.sift.model import Sift

__all__ = ["Sift"]
