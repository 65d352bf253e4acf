"""AutoInt (Song et al. 2019): self-attention between column embeddings."""

from torch import Tensor, nn
from torch.nn.functional import scaled_dot_product_attention

from .supervised import Problem, SupervisedNetwork, Tokenizer

N_HEADS = 2


class AutoInt(SupervisedNetwork):
    def __init__(self, problem: Problem, d_token: int = 32, n_layers: int = 2) -> None:
        super().__init__(problem)
        self.tokenizer = Tokenizer(problem.columns, d_token)
        self.layers = nn.ModuleList(  # query, key, value and residual in one product
            nn.Linear(d_token, 4 * d_token, bias=False) for _ in range(n_layers)
        )
        self.head = nn.Linear(self.tokenizer.n_tokens * d_token, self.d_out)

    def forward(self, x: Tensor) -> Tensor:
        x = self.tokenizer(x)
        for layer in self.layers:
            q, k, v, residual = layer(x).unflatten(-1, (4, N_HEADS, -1)).permute(2, 0, 3, 1, 4)
            x = (scaled_dot_product_attention(q, k, v) + residual).relu().transpose(1, 2).flatten(2)
        return self.head(x.flatten(1))
