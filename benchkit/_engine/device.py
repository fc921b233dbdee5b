"""Deciding where methods compute."""

import re

from .._errors import InputError


def check_device(name: str) -> str:
    name = name.strip().lower()
    if not re.fullmatch(r"auto|cpu|cuda(:[0-9]{1,4})?", name):
        raise InputError(f"unknown device {name!r}. Valid: auto, cpu, cuda, cuda:0, cuda:1, ...")
    return name


def resolve_devices(name: str) -> list[str]:
    """The CPU, the one card that was named, or else every card."""
    if name == "cpu":
        return [name]
    import torch

    count = torch.cuda.device_count() if torch.cuda.is_available() else 0
    cards = [f"cuda:{index}" for index in range(count)]
    if name == "auto":
        return cards or ["cpu"]
    index = name.partition(":")[2]
    if int(index or 0) >= count:
        raise InputError(
            f"device {name} was asked for, but torch {torch.__version__} finds {count} CUDA "
            "devices. Use --device cpu, or install a CUDA build of torch and a driver for it"
        )
    return [cards[int(index)]] if index else cards
