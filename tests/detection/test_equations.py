import pytest
import torch

from tcad_tcl.detection.co_teaching import CoTeachers, filter_pseudo_labels
from tcad_tcl.detection.masked_autoencoder import DualTaskAutoencoder, MaskedAutoencoder
from tcad_tcl.detection.test_time import Update, nearest_embeddings, select_confident
from tests import transcriptions as plain

SIZES = {"n_masks": 4, "d_hidden": 9, "d_embedding": 5, "diversity_weight": 0.7}


@pytest.fixture(params=[0, 1, 2])
def x(request):
    """Rows whose L_m is below 1 for one seed and above it for the others, which switches λ."""
    torch.manual_seed(request.param)
    return torch.randn(30, 12, dtype=torch.float64) * [0.1, 1, 3][request.param]


def tcad_network():
    return DualTaskAutoencoder(12, auxiliary=True, **SIZES).double()


def test_mcm_loss(x):
    network = MaskedAutoencoder(12, **SIZES).double()
    plain.assert_same_loss_and_gradients(network, network.loss(x), plain.mcm_loss(network, x, 0.7))


def test_tcad_training_loss(x):
    network = tcad_network()
    plain.assert_same_loss_and_gradients(network, network.loss(x), plain.tcad_loss(network, x, 0.7))


def test_the_score_of_both_tasks(x):
    network = tcad_network()
    main, auxiliary, _ = plain.tcad_terms(network, x)
    expected = [m + min(1, 1 / m) * a for m, a in zip(main, auxiliary, strict=True)]
    torch.testing.assert_close(network.both_tasks(x), torch.stack(expected))


@pytest.mark.parametrize("push", ["negated", "log"])
def test_update_loss(x, push):
    network, (normal, abnormal, pool) = tcad_network(), x.split([10, 4, 16])
    weight = 1.0 if push == "negated" else 0.2
    update = Update(
        network, adaptation_weight=1.0, contrastive_weight=0.5, push=push, push_weight=weight
    )
    rows = torch.cat([normal, abnormal])
    ours = update.loss(rows, torch.arange(14) >= 10, nearest_embeddings(network, rows, pool, 3))
    given = {"gamma": 0.7, "delta": 0.5, "k": 3}
    if push == "negated":
        expected = plain.update_loss(network, normal, abnormal, pool, **given)
        plain.assert_same_loss_and_gradients(network, ours, expected)
    else:  # the package adds 1e-8 inside the logarithm
        expected = plain.tamed_update_loss(network, normal, abnormal, pool, weight=0.2, **given)
        torch.testing.assert_close(ours, expected, rtol=1e-3, atol=0)
        gradients = [torch.autograd.grad(z, list(network.parameters())) for z in (ours, expected)]
        torch.testing.assert_close(*gradients, rtol=1e-2, atol=1e-2)


def test_selection_takes_five_low_scores_for_each_high_one():
    scores = torch.randperm(120, generator=torch.Generator().manual_seed(0)).float()
    normal, abnormal = select_confident(scores, 12)
    assert sorted(scores[normal].tolist()) == list(range(10))
    assert sorted(scores[abnormal].tolist()) == [118, 119]


def test_each_co_teacher_learns_from_the_rows_its_peer_trusts(monkeypatch):
    teachers = CoTeachers(2, forget_rate=0.5)
    losses = torch.tensor([[1.0, 10.0, 2.0, 20.0], [30.0, 3.0, 40.0, 4.0]])
    monkeypatch.setattr(teachers, "row_losses", lambda x, y: losses)
    loss = teachers.loss(torch.zeros(4, 2), torch.tensor([0.0, 0.0, 1.0, 1.0]))
    assert loss.item() == (10 + 20 + 30 + 40) / 4


def test_co_teaching_drops_wrong_pseudo_labels():
    torch.manual_seed(0)
    rows = torch.cat([torch.randn(80, 3), torch.randn(40, 3) + 6])
    normal = torch.cat([torch.arange(72), torch.arange(80, 88)])  # the last 8 are wrong
    abnormal = torch.cat([torch.arange(88, 120), torch.arange(72, 76)])  # the last 4 are wrong
    normal, abnormal = filter_pseudo_labels(rows, normal, abnormal, 0.2)
    assert (len(normal), len(abnormal)) == (64, 29)
    assert normal.max() < 80 <= abnormal.min()
