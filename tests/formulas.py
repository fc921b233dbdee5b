"""The papers' formulas, literally: dense, in float64, with autograd for the gradients."""

import torch
from torch.nn.functional import binary_cross_entropy, normalize


def gcn(a, x, weight, bias):
    looped = a + torch.eye(len(a))
    left, right = (torch.diag(looped.abs().sum(axis) ** -0.5) for axis in (1, 0))
    return left @ looped @ right @ x @ weight + bias


def cut_loss(a, logits, noise, temperature, hard, objective):
    p = ((logits + noise) / temperature).softmax(1)
    if hard:
        p = torch.eye(p.shape[1])[p.argmax(1)] - p.detach() + p
    d, q = (p.T @ a @ p).diagonal(), (p.T @ a.abs() @ p).sum(0)
    if objective == "mincut":
        return -d.sum()
    return sum((qk - dk) / qk if qk > 1e-9 else 1 for dk, qk in zip(d, q, strict=True))


def own_centres(points, centres, beta, steps=10):
    unit = normalize(points)
    for step in range(steps + 1):
        u = unit if step == steps else unit.detach()
        r = (beta * u @ normalize(centres).T).softmax(1)
        centres = r.T @ u / r.sum(0)[:, None]
    return r @ centres


def cross_entropy(real, fake):
    truth = torch.cat([torch.ones_like(real), torch.zeros_like(fake)])
    return binary_cross_entropy(torch.cat([real, fake]).sigmoid(), truth)


def infomax_loss(a, x, order, slope, w, weight, bias, gic=None, start=None):
    real, fake = (torch.prelu(gcn(a, rows, weight, bias), slope) for rows in (x, x[order]))
    s = real.mean(0).sigmoid()
    loss = cross_entropy(*(torch.stack([h @ w @ s for h in hs]) for hs in (real, fake)))
    if gic is None:
        return loss
    z = own_centres(real, start, gic.beta).sigmoid()
    return gic.alpha * loss + (1 - gic.alpha) * cross_entropy((real * z).sum(1), (fake * z).sum(1))
