"""The two small encoders whose feature maps are pooled under each mask."""

from torch import Tensor, nn
from torch.nn import functional as F

RGB_CHANNELS, DEPTH_CHANNELS = 24, 8


def _convolution(inputs: int, outputs: int, stride: int = 1) -> nn.Sequential:
    return nn.Sequential(nn.Conv2d(inputs, outputs, 3, stride, 1), nn.ReLU(inplace=True))


def pool(features: Tensor, masks: Tensor) -> Tensor:
    """Equation 1, for all masks in one product: (B, C, h, w) and (B, N, h w) to (B, N, C)."""
    return masks @ features.flatten(2).transpose(1, 2) / (masks.sum(dim=2, keepdim=True) + 1e-3)


class RgbEncoder(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.Sequential(nn.Conv2d(3, 16, 4, 4), nn.ReLU(inplace=True), _convolution(16, RGB_CHANNELS))

    def forward(self, rgb: Tensor) -> Tensor:
        """(B, 4h, 4w, 3) bytes to (B, RGB_CHANNELS, h, w). Each picture is balanced on its own mean."""
        image = rgb.float().permute(0, 3, 1, 2)
        return self.layers(image / (image[:, :, ::4, ::4].mean(dim=(2, 3), keepdim=True) + 8) - 1)


class DisparityEncoder(nn.Module):
    """A residual block at each of three strides, joined by a feature pyramid (section III-D)."""

    def __init__(self) -> None:
        super().__init__()
        self.steps = nn.ModuleList(_convolution(inputs, DEPTH_CHANNELS, 2) for inputs in (1, *2 * [DEPTH_CHANNELS]))
        self.blocks = nn.ModuleList(_convolution(DEPTH_CHANNELS, DEPTH_CHANNELS) for _ in self.steps)
        self.laterals = nn.ModuleList(nn.Conv2d(DEPTH_CHANNELS, DEPTH_CHANNELS, 1) for _ in self.steps)

    def forward(self, inverse_depth: Tensor) -> Tensor:
        """(B, 2h, 2w) in 1/m to (B, DEPTH_CHANNELS, h, w)."""
        features, levels = 10 * inverse_depth[:, None].clamp(max=0.5), []
        for step, block, lateral in zip(self.steps, self.blocks, self.laterals, strict=True):
            features = step(features)
            features = features + block(features)
            levels.append(lateral(features))
        fused = levels.pop()
        while levels:
            fused = levels.pop() + F.interpolate(fused, scale_factor=2.0)
        return fused
