import pytest
import torch
from safetensors.numpy import save_file

from hats.runtime import training
from hats.runtime.stored import load_network, read_header, save_network
from hats.scene.errors import InputError


def trained(checkpoint, stop_at=None, run=""):
    torch.manual_seed(0)
    network, inputs, steps = torch.nn.Linear(3, 1), torch.randn(20, 3), []

    def loss_at(step):
        if step == stop_at:
            raise KeyboardInterrupt
        steps.append(step)
        return (network(inputs[step]) - 1).square().sum()

    training.fit(network, loss_at, training.Schedule(20, 0.1), checkpoint, run)
    return network.weight.detach(), steps


def test_an_interrupted_training_resumes_to_the_same_weights_but_not_with_other_data(tmp_path, monkeypatch):
    monkeypatch.setattr(training, "CHECKPOINT_SECONDS", -1)
    with pytest.raises(KeyboardInterrupt):
        trained(tmp_path / "state", stop_at=12)
    with pytest.raises(InputError, match="an unfinished training"):
        read_header(tmp_path / "state", "hazard")
    with pytest.raises(InputError, match="other data or options"):
        trained(tmp_path / "state", run="other frames")
    weights, steps = trained(tmp_path / "state")
    assert steps == list(range(12, 20))
    assert torch.allclose(weights, trained(None)[0])


def test_weights_come_back_from_one_byte_each(tmp_path):
    saved, loaded = (torch.nn.Sequential(torch.nn.Linear(400, 100)) for _ in range(2))
    save_network(saved, tmp_path / "model", "test", int8_prefix="0.")
    load_network(loaded, tmp_path / "model")
    assert (tmp_path / "model").stat().st_size < 42_000
    assert torch.allclose(saved[0].weight, loaded[0].weight, atol=3e-4)


def test_a_model_from_a_later_release_asks_for_an_upgrade(tmp_path):
    save_file({}, tmp_path / "model", {"kind": "hazard", "format": "2"})
    with pytest.raises(InputError, match="upgrade HATS"):
        read_header(tmp_path / "model", "hazard")
