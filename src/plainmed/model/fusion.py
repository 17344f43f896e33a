"""Joins the two streams: the per-token gate (Eq. 2), then cross-attentive fusion (Eq. 1)."""

from copy import deepcopy
from typing import Any

import torch
from torch import Tensor, nn

from plainmed.text.complexity import Complexity


class Gate(nn.Module):
    """a = sigmoid(FFN(domain) - FFN(preference)), and the mix a * domain + (1 - a) * preference."""

    def __init__(self, width: int, initial_logit: float) -> None:
        super().__init__()
        self.domain = self._scorer(width, initial_logit)
        self.preference = self._scorer(width, 0.0)
        self.predictors = nn.Linear(width // 8, len(Complexity._fields))

    @staticmethod
    def _scorer(width: int, bias: float) -> nn.Sequential:
        score = nn.Linear(width // 8, 1)
        nn.init.zeros_(score.weight)
        nn.init.constant_(score.bias, bias)
        return nn.Sequential(nn.Linear(width, width // 8), nn.ReLU(), score)

    def forward(self, domain: Tensor, preference: Tensor) -> Tensor:
        share = torch.sigmoid(self.domain(domain) - self.preference(preference))
        return share * domain + (1 - share) * preference


class CrossAttention(nn.Module):
    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.query, self.key, self.value = (nn.Linear(width, width, bias=False) for _ in range(3))

    def forward(self, queries: Tensor, memory: Tensor, mask: Tensor) -> Tensor:
        query, key, value = (
            states.reshape(states.shape[0], states.shape[1], self.heads, -1).transpose(1, 2)
            for states in (self.query(queries), self.key(memory), self.value(memory))
        )
        scores = query @ key.transpose(2, 3) * query.shape[-1] ** -0.5
        attended = scores.masked_fill(mask[:, None, None, :] == 0, -1e9).softmax(-1) @ value
        return attended.transpose(1, 2).flatten(2)  # W2 is the output projection


class Fusion(nn.Module):
    """LN(W1 * gated + W2 * CrossAttn(preference, domain)), which starts as the identity."""

    scale: Tensor
    shift: Tensor

    def __init__(self, norm: Any, heads: int, *, gate: bool, cross_attention: bool, gate_logit: float = 0.0) -> None:
        super().__init__()
        width = len(norm.weight)
        # The streams leave through `norm`. Undoing its scale and shift, then applying a copy of it, changes nothing.
        self.norm = deepcopy(norm).requires_grad_()
        bias = getattr(norm, "bias", None)
        self.register_buffer("scale", norm.weight.detach().clone(), persistent=False)
        self.register_buffer("shift", torch.zeros(width) if bias is None else bias.detach().clone(), persistent=False)
        self.gate = Gate(width, gate_logit) if gate else None
        self.w1 = nn.Linear(width, width, bias=False)
        nn.init.eye_(self.w1.weight)
        self.attention = CrossAttention(width, heads) if cross_attention else None
        if cross_attention:
            self.w2 = nn.Linear(width, width, bias=False)
            nn.init.zeros_(self.w2.weight)

    def predict_complexity(self, domain: Tensor, mask: Tensor) -> Tensor | None:
        """Grade, word frequency and depth, read off the gate's own features so that they come to reflect them."""
        if self.gate is None:
            return None
        features = self.gate.domain[:-1]((domain - self.shift) / self.scale)
        return self.gate.predictors((features * mask[..., None]).sum(1) / mask.sum(1, keepdim=True))

    def forward(self, domain: Tensor, preference: Tensor, mask: Tensor) -> Tensor:
        domain, preference = ((states - self.shift) / self.scale for states in (domain, preference))
        fused = self.w1(self.gate(domain, preference) if self.gate else domain)
        if self.attention:
            fused = fused + self.w2(self.attention(preference, domain, mask))
        return self.norm(fused.float())
