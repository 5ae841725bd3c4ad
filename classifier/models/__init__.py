from classifier.models.acceptance import Acceptance
from classifier.models.llm import Consent, Endpoint, Prompt, PromptExample, Reply, Run, SplitText
from classifier.models.predictions import AnnotatorComparison, Correction, Prediction
from classifier.models.predictors import ModelOptions, Predictor
from classifier.models.tasks import Task
from classifier.models.thorough import FineTuning, NetworkPiece
from classifier.models.training import Intake, TrainingExample, Vector, WeightsPiece

__all__ = [
    "Acceptance",
    "AnnotatorComparison",
    "Consent",
    "Correction",
    "Endpoint",
    "FineTuning",
    "Intake",
    "ModelOptions",
    "NetworkPiece",
    "Prediction",
    "Predictor",
    "Prompt",
    "PromptExample",
    "Reply",
    "Run",
    "SplitText",
    "Task",
    "TrainingExample",
    "Vector",
    "WeightsPiece",
]
