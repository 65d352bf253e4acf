import math

import numpy as np
import pytest
import torch
from sklearn.datasets import load_wine
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from xgboost import XGBClassifier

from tcad_tcl import TCL
from tcad_tcl.prediction.contrastive import ContrastiveAutoencoder, contrastive_loss
from tests import transcriptions as plain


@pytest.mark.parametrize("d_projection", [4, None])
@pytest.mark.parametrize("seed", range(2))
def test_losses_match_the_transcription(seed, d_projection):
    torch.manual_seed(seed)
    network = ContrastiveAutoencoder(6, d_embedding=8, d_projection=d_projection, dropout=0.0)
    network.double()
    x = torch.rand(10, 6, dtype=torch.float64)
    views = [x + 0.1 * torch.randn_like(x) for _ in range(2)]
    ours = torch.stack(network.terms(torch.cat([x, x]), torch.cat(views)))
    expected = torch.stack(plain.tcl_terms(network, x, *views, tau=0.1))
    torch.testing.assert_close(ours, expected)
    plain.assert_same_loss_and_gradients(network, ours.sum(), expected.sum())


def test_the_released_forms_by_hand():
    z1, z2 = torch.tensor([[1.0, 0.0], [1.0, 1.0]]), torch.tensor([[1.0, 2.0], [0.0, 1.0]])
    # Row sums (1, 2) times column sums (1, 3), over 0.5, are [[2, 6], [4, 12]].
    expected = (math.log(1 + math.exp(4)) + math.log(1 + math.exp(8))) / 2
    assert contrastive_loss(z1, z2, 0.5, "released").item() == pytest.approx(expected)
    assert contrastive_loss(z1, z2, 0.5, "released_regression").item() == (4 + 36 + 16 + 144) / 4


def test_the_released_losses_sum_over_columns_and_rebuild_the_view():
    torch.manual_seed(0)
    network = ContrastiveAutoencoder(
        6, d_embedding=8, d_projection=8, dropout=0.0, as_released=True
    )
    rows, views = torch.rand(2, 20, 6)
    embedded = network.encoder(views)
    z = [row / row.norm() for row in network.projector(embedded)]
    reconstruction, _, distance = network.terms(rows, views)
    torch.testing.assert_close(
        reconstruction, ((network.decoder(embedded) - views) ** 2).sum() / 20
    )
    torch.testing.assert_close(
        distance, sum((z[i] - z[10 + i]).norm() ** 2 for i in range(10)) / 10
    )
    assert [layer.out_features for layer in network.projector[::2]] == [16, 16, 8]


def test_noise_falls_on_the_stated_share_of_cells(monkeypatch):
    torch.manual_seed(0)
    network, seen = ContrastiveAutoencoder(50, d_embedding=4), []
    monkeypatch.setattr(
        network, "terms", lambda _, views: seen.append(views) or [torch.ones(())] * 3
    )
    network.loss(torch.zeros(200, 50))
    (views,) = seen
    assert (views != 0).float().mean() == pytest.approx(0.3, abs=0.02)
    assert views[views != 0].std() == pytest.approx(0.1, abs=0.01)
    assert not torch.equal(*views.chunk(2))


def test_training_lowers_the_loss_and_any_estimator_can_follow():
    X, y = load_wine(return_X_y=True, as_frame=True)
    models = [TCL(epochs=epochs, random_state=0).fit(X) for epochs in (0, 100)]
    rows = torch.from_numpy(models[0].encoder_.transform(X))
    before, after = (model.network_.loss(rows).item() for model in models)
    assert after < before / 2
    pipeline = make_pipeline(TCL(random_state=0), XGBClassifier(n_estimators=20, n_jobs=1))
    assert np.mean(cross_val_score(pipeline, X, y, cv=3)) > 0.85
