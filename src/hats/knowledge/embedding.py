"""The crash graph's embedding: equations 7 to 18 of the HATS paper. d is the dimension."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from hats.knowledge.facts import NUMBER_COUNT, TIES, Facts, Vocabulary
from hats.knowledge.graph import QUALIFIERS
from hats.knowledge.settings import ATTENTION_HEADS, EmbeddingSettings


@dataclass(frozen=True)
class Routes:
    """The S distinct messages of a graph, by relation, and the M deliveries of them.

    Thousands of crashes hear the same message from "Daylight", so it is computed once.
    """

    senders: Tensor  # (S,) nodes
    kinds: Tensor  # (S,)
    counts: list[int]  # of messages, for each relation
    messages: Tensor  # (M,)
    receivers: Tensor  # (M,) nodes

    @staticmethod
    def of(facts: Facts) -> "Routes":
        heads, kinds, tails = facts.both_ways
        heard = facts.is_record[tails] | ~facts.is_record[heads]  # a sum over every crash would drown a code
        distinct, messages = np.unique(kinds[heard] * len(facts.types) + heads[heard], return_inverse=True)
        kinds, senders = np.divmod(distinct, len(facts.types))
        counts = np.bincount(facts.kind_relations[kinds], minlength=len(facts.allowed)).tolist()
        return Routes(
            torch.tensor(senders), torch.tensor(kinds), counts, torch.tensor(messages), torch.tensor(tails[heard])
        )


class MessagePassing(nn.Module):
    def __init__(self, d: int, relations: int) -> None:
        super().__init__()
        self.weights = nn.Parameter(torch.randn(relations, d, d) * 0.3 / d**0.5)
        self.biases = nn.Parameter(torch.zeros(relations, d))
        self.film = nn.Linear(d, 2 * d)
        self.norm = nn.LayerNorm(d)
        self.mix = nn.Sequential(nn.Linear(d, 2 * d), nn.ReLU(), nn.Linear(2 * d, d))

    def forward(self, nodes: Tensor, qualifiers: Tensor, routes: Routes) -> Tensor:
        """nodes (N, d) and each kind's qualifiers (2K, d) → nodes (N, d)."""
        sent = nodes.index_select(0, routes.senders).split(routes.counts)
        by_relation = zip(sent, self.weights, self.biases, strict=True)
        messages = torch.cat([torch.addmm(b, h, w) for h, w, b in by_relation if len(h)] or [nodes[:0]])  # (12)
        scale, shift = (part.index_select(0, routes.kinds) for part in self.film(qualifiers).chunk(2, 1))  # (13)
        messages = torch.addcmul(messages + shift, scale, messages)  # (14)
        nodes = self.norm(nodes.index_add(0, routes.receivers, messages.index_select(0, routes.messages)))  # (15)
        return nodes + self.mix(nodes)


class Embedding(nn.Module):
    def __init__(self, vocabulary: Vocabulary, settings: EmbeddingSettings) -> None:
        super().__init__()
        self.vocabulary, self.settings = vocabulary, settings
        d, relations = settings.dimension, 2 * len(vocabulary.relations)
        self.literals = nn.Embedding(len(vocabulary.literals), d, padding_idx=0)
        self.numbers = nn.Sequential(nn.Linear(NUMBER_COUNT, d), nn.ReLU(), nn.Linear(d, d))
        self.literal_mixer = nn.Linear(d, d)
        self.qualifier_names = nn.Parameter(torch.zeros(len(QUALIFIERS), d))
        self.qualifier_values = nn.Embedding(len(vocabulary.qualifiers), d, padding_idx=0)
        self.layers = nn.ModuleList(MessagePassing(d, relations) for _ in range(settings.hops))
        self.relations = nn.Embedding(relations, d)
        self.qualifier_mixer = nn.Linear(d, d)
        self.transformer = nn.TransformerEncoderLayer(d, ATTENTION_HEADS, 4 * d, 0.0, batch_first=True, norm_first=True)
        self.ties = nn.Linear(d, TIES)
        with torch.no_grad():
            self.literals.weight *= 0.5
            self.numbers.get_parameter("2.weight").mul_(8)  # or a crash's many messages drown its time of day
            self.qualifier_values.weight *= 0.2

    def encode(self, facts: Facts) -> Tensor:
        """Every node's vector (N, d), from these edges alone."""
        shown = facts.shown_literals() if self.settings.leak == "none" else facts.literals
        literals = functional.embedding_bag(torch.tensor(shown), self.literals.weight, mode="sum", padding_idx=0)  # (7)
        crashes = np.flatnonzero(~np.isnan(facts.numbers[:, 0]))
        numbers = self.numbers(torch.tensor(facts.numbers[crashes]))  # (8)
        literals = literals.index_add(0, torch.tensor(crashes), numbers)  # (9)
        nodes = self.literals(torch.tensor(facts.identities)) + self.literal_mixer(literals)  # (10)
        qualifiers, routes = self._qualifiers(facts), Routes.of(facts)
        for layer in self.layers:
            nodes = layer(nodes, qualifiers, routes)
        return nodes

    def score(
        self, nodes: Tensor, facts: Facts, heads: np.ndarray, kinds: np.ndarray, candidates: np.ndarray
    ) -> Tensor:
        """(Q, C) for Q heads and kinds and C candidate tails. `nodes` were encoded from `facts`."""
        relations = self.relations(torch.tensor(facts.kind_relations))
        relations = relations + self.qualifier_mixer(self._qualifiers(facts))  # (16)
        z = self.transform(nodes.index_select(0, torch.tensor(heads)), relations, torch.tensor(kinds))  # (17)
        tails = nodes.index_select(0, torch.tensor(candidates))
        scores = z @ (tails.T / z.shape[1] ** 0.5)  # (18)
        # No product of vectors can tell that a vehicle belongs to this very crash, but the way between them can.
        ties = torch.from_numpy(facts.ties[heads][:, candidates].toarray()).long()
        return scores + functional.pad(self.ties(z) / 2, (1, 0)).gather(1, ties)

    def transform(self, heads: Tensor, relations: Tensor, kinds: Tensor) -> Tensor:
        """The transformer's second output (Q, d) for the pairs of heads (Q, d) and relations[kinds].

        Attention over two tokens is a sigmoid, and the first output is never used: this does a third of the work.
        """
        layer, attention, d = self.transformer, self.transformer.self_attn, heads.shape[1]
        weight, bias, shape = attention.in_proj_weight, attention.in_proj_bias, (len(heads), ATTENTION_HEADS, -1)
        own = functional.linear(layer.norm1(relations), weight, bias).chunk(3, 1)
        query, key, value = (part.index_select(0, kinds).view(shape) for part in own)
        head_key, head_value = (
            p.reshape(shape) for p in functional.linear(layer.norm1(heads), weight[d:], bias[d:]).chunk(2, 1)
        )
        to_head = torch.sigmoid((query * (head_key - key)).sum(2, keepdim=True) * (ATTENTION_HEADS / d) ** 0.5)
        attended = torch.addcmul(value, to_head, head_value - value).flatten(1)
        z = relations.index_select(0, kinds) + attention.out_proj(attended)
        return z + layer.linear2(torch.relu(layer.linear1(layer.norm2(z))))

    def _qualifiers(self, facts: Facts) -> Tensor:
        """(2K, d); zero for a kind that has none."""
        values = torch.tensor(facts.kind_qualifiers)
        return (values > 0).float() @ self.qualifier_names + self.qualifier_values(values).sum(1)  # (11)
