"""Mean opinion scores from 0 to 5, by models that learn them from human ratings."""

from yiming.evaluation.mos.files import predict_file
from yiming.evaluation.mos.model import MosModel, MosScores, load_mos, predict_mos
from yiming.evaluation.mos.scale import Scale
from yiming.evaluation.mos.training import Baselines, Recipe, read_ratings, train_mos

__all__ = [
    "Baselines",
    "MosModel",
    "MosScores",
    "Recipe",
    "Scale",
    "load_mos",
    "predict_file",
    "predict_mos",
    "read_ratings",
    "train_mos",
]
