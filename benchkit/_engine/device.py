"""Deciding where methods compute."""

import re

from .._errors import InputError


def check_device(name: str) -> str:
    name = name.strip().lower()
    if not re.fullmatch(r"auto|cpu|cuda(:[0-9]{1,4})?", name):
        raise InputError(f"unknown device {name!r}. Valid: auto, cpu, cuda, cuda:0, cuda:1, ...")
    return name


def resolve_device(name: str) -> str:
    if name == "cpu":
        return name
    import torch

    cards = torch.cuda.device_count() if torch.cuda.is_available() else 0
    if name == "auto":
        return "cuda" if cards else "cpu"
    if int(name.partition(":")[2] or 0) >= cards:
        raise InputError(f"device {name} was asked for, but torch finds {cards} CUDA devices")
    return name
