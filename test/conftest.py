import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """Finds a real data set by name under HATS_DATA, or skips the test."""

    def find(name):
        root = os.environ.get("HATS_DATA")
        if not root or not (Path(root) / name).exists():
            pytest.skip(f"needs the real data set {name} under HATS_DATA")
        return Path(root) / name

    return find


@pytest.fixture(scope="session")
def mask2former_folder(tmp_path_factory):
    """The real architecture, small, with random weights that are sure of their classes."""
    transformers, torch = pytest.importorskip("transformers"), pytest.importorskip("torch")
    from hats.scene.classes import ENTITY_CLASSES

    torch.manual_seed(0)
    stages = ["stage1", "stage2", "stage3", "stage4"]
    backbone = transformers.SwinConfig(embed_dim=16, depths=[1, 1, 2, 1], num_heads=[1, 1, 2, 2], out_features=stages)
    sizes = dict.fromkeys(("feature_size", "mask_feature_size", "hidden_dim", "encoder_feedforward_dim"), 32)
    config = transformers.Mask2FormerConfig(
        backbone_config=backbone, id2label=dict(enumerate(ENTITY_CLASSES)), num_queries=3, num_attention_heads=2,
        encoder_layers=1, decoder_layers=3, dim_feedforward=32, **sizes,
    )  # fmt: skip
    model = transformers.Mask2FormerForUniversalSegmentation(config)
    model.class_predictor.bias.data[ENTITY_CLASSES.index("road")] = 9
    model.model.transformer_module.decoder.mask_predictor.mask_embedder.layers[-1].layers[0].weight.data *= 3000
    folder = tmp_path_factory.mktemp("mask2former")
    model.save_pretrained(folder)
    return folder
