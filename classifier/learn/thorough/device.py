"""Where the networks compute, and in what precision."""

import torch

from classifier.learn.thorough import costs

DEVICE = torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")


def has_bfloat16() -> bool:
    """Tell whether the device has instructions for it. Without them it is many times slower."""
    if DEVICE.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return DEVICE.type == "cpu" and costs.cores_have_bfloat16()


def quick_arithmetic() -> torch.autocast:
    """Return a context in which matrices are multiplied in bfloat16, if the device has it."""
    return torch.autocast(DEVICE.type, torch.bfloat16, enabled=has_bfloat16())
