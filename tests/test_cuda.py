import pickle

import numpy as np
import pytest
import torch

from tcad_tcl import MCM, TCAD, TCL, TCLRegressor
from tests.tables import cloud

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")


@pytest.mark.parametrize(
    "model, method",
    [
        (MCM(epochs=10), "decision_function"),
        (TCAD(epochs=10, forget_rate=0.1), "decision_function"),
        (TCL(epochs=3), "transform"),
        (TCLRegressor(members=["network"], epochs=2), "predict"),
    ],
)
def test_a_model_trained_on_the_gpu_gives_the_same_output_on_the_cpu(model, method):
    train, batch = cloud(300), cloud(100, 1)
    torch.cuda.reset_peak_memory_stats()
    model.set_params(device="cuda", random_state=0).fit(train, train["x0"])
    if hasattr(model, "adapt"):
        model.adapt(batch)
    assert torch.cuda.max_memory_allocated() > 0
    on_cpu = pickle.loads(pickle.dumps(model)).set_params(device="cpu")
    np.testing.assert_allclose(*(getattr(m, method)(batch) for m in (model, on_cpu)), atol=1e-6)
