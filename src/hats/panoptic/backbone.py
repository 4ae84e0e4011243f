"""DINOv2-small (Oquab et al., 2023), kept frozen: what it learnt from the whole web carries to other cameras."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

WIDTH, HEADS, PATCH, DEPTH = 384, 6, 14, 12
ROWS, COLUMNS = 16, 32
TAPS = (3, 7, 11)
FEATURES = WIDTH * len(TAPS)
HUB_NAME = "facebook/dinov2-small"


def normalised(rgb: Tensor) -> Tensor:
    """(B, H, W, 3) bytes to (B, 3, H, W) with ImageNet's statistics."""
    width = int(rgb.shape[2])
    statistics = torch.tensor([[123.675, 116.28, 103.53], [58.395, 57.12, 57.375]], device=rgb.device)
    mean, deviation = statistics.repeat(1, width)
    rows = rgb.float().flatten(2)  # TensorRT takes bytes only into a cast, and a CPU is slow on rows of three
    return ((rows - mean) / deviation).unflatten(2, (width, 3)).permute(0, 3, 1, 2)


class Block(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.norm1, self.norm2 = nn.LayerNorm(WIDTH, eps=1e-6), nn.LayerNorm(WIDTH, eps=1e-6)
        self.query, self.key, self.value, self.mix = (nn.Linear(WIDTH, WIDTH) for _ in range(4))
        self.widen, self.narrow = nn.Linear(WIDTH, 4 * WIDTH), nn.Linear(4 * WIDTH, WIDTH)

    def forward(self, tokens: Tensor) -> Tensor:
        """(B, tokens, WIDTH) to the same."""
        normed = self.norm1(tokens)
        query, key, value = (
            project(normed).unflatten(2, (HEADS, -1)).transpose(1, 2) for project in (self.query, self.key, self.value)
        )
        tokens = tokens + self.mix(F.scaled_dot_product_attention(query, key, value).transpose(1, 2).flatten(2))
        return tokens + self.narrow(F.gelu(self.widen(self.norm2(tokens))))


class Backbone(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.patches = nn.Linear(PATCH * PATCH * 3, WIDTH)
        self.summary = nn.Parameter(torch.zeros(1, 1, WIDTH))
        self.positions = nn.Parameter(torch.zeros(1, ROWS * COLUMNS, WIDTH))
        self.blocks = nn.ModuleList(Block() for _ in range(DEPTH))
        self.requires_grad_(False)

    def forward(self, image: Tensor) -> Tensor:
        """A normalised (B, 3, H, W) image to (B, ROWS * COLUMNS, FEATURES)."""
        small = F.interpolate(F.avg_pool2d(image, 2), (ROWS * PATCH, COLUMNS * PATCH), mode="bilinear")
        patches = small.reshape(-1, 3, ROWS, PATCH, COLUMNS, PATCH).permute(0, 2, 4, 1, 3, 5)
        tokens = self.patches(patches.reshape(-1, ROWS * COLUMNS, 3 * PATCH * PATCH)) + self.positions
        tokens = torch.cat([self.summary.expand(tokens.shape[0], -1, -1), tokens], dim=1)
        taps = []
        for index, block in enumerate(self.blocks):
            tokens = block(tokens)
            if index in TAPS:
                taps.append(F.layer_norm(tokens[:, 1:], (WIDTH,)))
        return torch.cat(taps, dim=2)

    def load_pretrained(self) -> None:
        """Takes the published weights from the hub, with positions for our grid and the layer scales folded in."""
        from huggingface_hub import hf_hub_download
        from safetensors.torch import load_file

        source = load_file(hf_hub_download(HUB_NAME, "model.safetensors"))
        positions = source["embeddings.position_embeddings"]
        grid = positions[:, 1:].unflatten(1, (37, 37)).permute(0, 3, 1, 2)
        state = {
            "patches.weight": source["embeddings.patch_embeddings.projection.weight"].flatten(1),
            "patches.bias": source["embeddings.patch_embeddings.projection.bias"],
            "summary": source["embeddings.cls_token"] + positions[:, :1],
            "positions": F.interpolate(grid, (ROWS, COLUMNS), mode="bicubic").flatten(2).transpose(1, 2),
        }
        names = {name: f"attention.attention.{name}" for name in ("query", "key", "value")}
        names |= {"norm1": "norm1", "norm2": "norm2", "mix": "attention.output.dense"}
        names |= {"widen": "mlp.fc1", "narrow": "mlp.fc2"}
        for index in range(DEPTH):
            theirs, ours = f"encoder.layer.{index}", f"blocks.{index}"
            for name, their_name in names.items():
                for part in ("weight", "bias"):
                    state[f"{ours}.{name}.{part}"] = source[f"{theirs}.{their_name}.{part}"]
            for name, number in (("mix", 1), ("narrow", 2)):
                scale = source[f"{theirs}.layer_scale{number}.lambda1"]
                state[f"{ours}.{name}.weight"] *= scale[:, None]
                state[f"{ours}.{name}.bias"] *= scale
        self.load_state_dict(state)
