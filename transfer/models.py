from transfer.loading.models import DraftDocument, FilePiece, Overwritten, PredictionBatch, Upload

__all__ = ["DraftDocument", "FilePiece", "Overwritten", "PredictionBatch", "Upload"]
