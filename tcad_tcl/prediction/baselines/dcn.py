"""DCN V2 (Wang et al. 2021): explicit products of columns, then an MLP."""

from torch import Tensor, nn

from ...core.layers import mlp
from .supervised import Problem, SupervisedNetwork


class DCN(SupervisedNetwork):
    def __init__(self, problem: Problem, d_hidden: int = 128, n_cross: int = 2) -> None:
        super().__init__(problem)
        self.first = nn.Linear(problem.x.shape[1], d_hidden)
        self.cross = nn.ModuleList(nn.Linear(d_hidden, d_hidden) for _ in range(n_cross))
        self.deep = mlp(d_hidden, d_hidden, d_hidden, self.d_out, bias=True, slope=0.0)

    def forward(self, x: Tensor) -> Tensor:
        x = x0 = self.first(x)
        for layer in self.cross:
            x = x0 * layer(x) + x
        return self.deep(x)
