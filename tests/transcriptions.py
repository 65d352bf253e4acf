"""The papers' equations written out plainly, one mask or one row at a time.

They share no code with the package. Tests hold its batched losses to them, and the benchmarks
time against them.
"""

import math

import torch
from torch.nn.functional import leaky_relu, normalize, relu


def through(layers, x):
    """A bias-free MLP with LeakyReLU between its layers."""
    weights = [layer.weight for layer in layers if hasattr(layer, "weight")]
    for weight in weights[:-1]:
        x = leaky_relu(x @ weight.T, 0.2)
    return x @ weights[-1].T


def mask_networks(network):
    """Each mask's own three weight matrices."""
    return list(zip(*network.mask_generator.weights, strict=True))


def masks(generators, x):
    return [relu(relu(x @ w1) @ w2) @ w3 for w1, w2, w3 in generators]


def diversity(logits, tau=0.1):
    n = len(logits)
    unit = torch.stack([normalize(mask, dim=1) for mask in logits])
    total = 0
    for i in range(n):
        others = torch.cat([unit[:i], unit[i + 1 :]])
        total = total + ((unit[i] * others).sum(-1) / tau).exp().sum(0).log()
    return total / ((n - 1) * math.log(n - 1))


def mcm_loss(network, x, gamma, generators=None):
    logits = masks(generators or mask_networks(network), x)
    errors = [
        (through(network.decoder, through(network.encoder, mask.sigmoid() * x)) - x).norm(dim=1)
        for mask in logits
    ]
    return torch.stack(errors).mean() + gamma * diversity(logits).mean()


def tcad_terms(network, x):
    """L_m, L_a and L_div of each row."""
    logits = masks(mask_networks(network), x)
    main = auxiliary = 0
    for mask in logits:
        embedded = through(network.encoder, mask.sigmoid() * x)
        main = main + ((through(network.decoder, embedded) - x) ** 2).sum(1) / len(logits)
        gap = through(network.predictor, embedded) - through(network.encoder, x)
        auxiliary = auxiliary + (gap**2).sum(1) / len(logits)
    return main, auxiliary, diversity(logits)


def tcad_loss(network, x, gamma):
    main, auxiliary, div = (term.mean() for term in tcad_terms(network, x))
    return main + min(1.0, 1.0 / main.item()) * auxiliary + gamma * div


def neighbour_distances(network, x, pool, k):
    """Each row's mean squared distance to its k nearest embeddings of the pool."""
    known = through(network.encoder, pool).detach()
    rows = through(network.encoder, x)
    return torch.stack([((h - known) ** 2).sum(1).sort().values[:k].mean() for h in rows])


def update_loss(network, normal, abnormal, pool, *, gamma, delta, k):
    """Equations 1 and 2 as printed."""
    return sum(
        sigma
        * (tcad_loss(network, x, gamma) + delta * neighbour_distances(network, x, pool, k).mean())
        for sigma, x in [(+1, normal), (-1, abnormal)]
    )


def tamed_update_loss(network, normal, abnormal, pool, *, gamma, delta, k, weight):
    """The default: a weak push on the logarithm of each pseudo-anomaly's losses."""
    pull = tcad_loss(network, normal, gamma)
    pull = pull + delta * neighbour_distances(network, normal, pool, k).mean()
    main, auxiliary, _ = tcad_terms(network, abnormal)
    tasks = main + min(1.0, 1.0 / main.mean().item()) * auxiliary
    push = tasks.log().mean() + delta * neighbour_distances(network, abnormal, pool, k).log().mean()
    return pull - weight * push


def tcl_terms(network, x, first, second, tau):
    """L_r, L_c and L_d from a batch and its two views."""
    embedded = network.encoder(torch.cat([first, second]))
    e1, e2 = embedded[: len(x)], embedded[len(x) :]
    z1, z2 = network.projector(e1), network.projector(e2)
    reconstruction = sum(((network.decoder(e) - x) ** 2).mean() for e in (e1, e2)) / 2
    contrast = 0
    for i in range(len(x)):
        likeness = torch.stack([(z1[i] @ other / tau).exp() for other in z2])
        contrast = contrast - (likeness[i] / likeness.sum()).log() / len(x)
    return reconstruction, contrast, ((z1 - z2) ** 2).mean()


def assert_same_loss_and_gradients(network, ours, plain):
    torch.testing.assert_close(ours, plain, rtol=1e-6, atol=1e-7)
    weights = list(network.parameters())
    gradients = [torch.autograd.grad(loss, weights) for loss in (ours, plain)]
    assert any(gradient.abs().max() > 1e-3 for gradient in gradients[1])
    torch.testing.assert_close(*gradients, rtol=1e-5, atol=1e-6)
