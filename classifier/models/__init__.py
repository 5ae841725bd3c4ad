from classifier.models.predictions import AnnotatorComparison, Correction, Prediction
from classifier.models.predictors import ModelOptions, Predictor
from classifier.models.tasks import Task
from classifier.models.training import Intake, TrainingExample, Vector, WeightsPiece

__all__ = [
    "AnnotatorComparison",
    "Correction",
    "Intake",
    "ModelOptions",
    "Prediction",
    "Predictor",
    "Task",
    "TrainingExample",
    "Vector",
    "WeightsPiece",
]
