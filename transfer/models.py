from transfer.loading.models import DraftDocument, FilePiece, Overwritten, Upload

__all__ = ["DraftDocument", "FilePiece", "Overwritten", "Upload"]
