"""MLP, ResNet and FT-Transformer (Gorishniy et al. 2021), from their authors' package."""

import rtdl_revisiting_models as rtdl
import torch
from torch import Tensor, nn

from .supervised import Problem, SupervisedNetwork, Tokenizer


class MLP(SupervisedNetwork):
    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self.body = rtdl.MLP(
            d_in=problem.x.shape[1], d_out=self.d_out, n_blocks=3, d_block=128, dropout=0.1
        )

    def forward(self, x: Tensor) -> Tensor:
        return self.body(x)


class ResNet(SupervisedNetwork):
    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self.body = rtdl.ResNet(
            d_in=problem.x.shape[1],
            d_out=self.d_out,
            n_blocks=2,
            d_block=96,
            d_hidden_multiplier=2.0,
            dropout1=0.15,
            dropout2=0.0,
        )

    def forward(self, x: Tensor) -> Tensor:
        return self.body(x)


class FTTransformer(SupervisedNetwork):
    def __init__(self, problem: Problem, d_token: int = 32) -> None:
        super().__init__(problem)
        self.tokenizer = Tokenizer(problem.columns, d_token)
        self.summary = nn.Parameter(torch.randn(1, 1, d_token) / d_token**0.5)
        n_tokens = self.tokenizer.n_tokens + 1
        compression = {  # the package's remedy for wide tables
            "n_tokens": n_tokens,
            "linformer_kv_compression_ratio": 32 / n_tokens,
            "linformer_kv_compression_sharing": "key-value",
        }
        self.body = rtdl.FTTransformerBackbone(
            d_out=self.d_out,
            n_blocks=2,
            d_block=d_token,
            attention_n_heads=2,
            attention_dropout=0.0,
            ffn_d_hidden_multiplier=4 / 3,
            ffn_dropout=0.0,
            residual_dropout=0.0,
            **(compression if n_tokens > 100 else {}),
        )

    def forward(self, x: Tensor) -> Tensor:
        return self.body(torch.cat([self.summary.expand(len(x), -1, -1), self.tokenizer(x)], 1))
