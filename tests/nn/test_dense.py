"""The kernel for dense products, on whatever processor, against torch in double precision."""

import pytest
import torch

from benchkit import nn
from benchkit.nn import _dense

from ..helpers import assert_agree, assert_close, in_float64


@pytest.fixture(autouse=True, params=[1, 2])
def on_threads(request, monkeypatch):
    monkeypatch.setattr(_dense, "BEATS_BLAS", True)
    torch.set_num_threads(request.param)


@pytest.mark.parametrize(("inputs", "outputs", "bias"), [(16, 64, True), (70, 83, False)])
def test_a_linear_layer(inputs, outputs, bias):
    layer, x = nn.Linear(inputs, outputs, bias), torch.randn(inputs, 301).T.requires_grad_()
    given = [x, *layer.parameters()]
    doubles, found = in_float64(*given), layer(x)
    assert "_Product" in type(found.grad_fn).__name__
    assert_agree(found, given, torch.nn.functional.linear(*doubles), doubles)


def test_a_second_derivative():
    def penalty(product, x, weight):
        (grad,) = torch.autograd.grad(product(x, weight).tanh().sum(), x, create_graph=True)
        return grad.square().sum()

    given = [torch.randn(shape).div(4).requires_grad_() for shape in ((300, 20), (20, 17))]
    doubles = in_float64(*given)
    assert_agree(penalty(_dense.product, *given), given, penalty(torch.mm, *doubles), doubles)


def test_info_nce_is_the_same_as_by_blas(monkeypatch):
    given = [torch.randn(500, 24, requires_grad=True) for _ in range(2)]
    found = nn.info_nce(*given)
    gradients = torch.autograd.grad(found, given)
    monkeypatch.setattr(_dense, "BEATS_BLAS", False)
    wanted = nn.info_nce(*given)
    assert_close(found, wanted, 1e-6)
    assert_close(torch.stack(gradients), torch.stack(torch.autograd.grad(wanted, given)))


@pytest.mark.parametrize("shape", [(70_000, 24), (300, 5), (0, 16), (300, 0)])
def test_gram_and_matmul(shape):
    x, weights = torch.randn(shape), torch.randn(shape[1], 17)
    torch.testing.assert_close(nn.gram(x), x.double().T @ x.double(), rtol=1e-5, atol=1e-2)
    torch.testing.assert_close(nn.matmul(x, weights), x @ weights)
