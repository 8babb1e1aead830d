"""What the symmetric network and its learner compile for a CPU, against its definition in torch."""

import numpy as np
import pytest
import torch
from torch import nn

from cardcoop_agents.networks import layers
from cardcoop_agents.networks.embedding_bag import EmbeddingBag, sum_bags
from cardcoop_agents.networks.features import Bags
from cardcoop_agents.networks.products import product
from cardcoop_experiments.training import adam, muon
from cardcoop_experiments.training.optimizer import AdamAndMuon
from cardcoop_experiments.training.ppo_loss import Choices, Targets, ppo_loss, sample_moves

pytestmark = pytest.mark.xdist_group("splitting_stacks")  # whose tests compile the same loops
STARTS = np.array([0, 3, 4, 9, 11, 14])
POSITIONS, MOVES = len(STARTS) - 1, STARTS[-1]
WIDTHS = 6, 32


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def normal(*shape):
    return torch.randn(shape, requires_grad=True)


def assert_forms_agree(layer, *arguments):
    inputs = [one for one in arguments if isinstance(one, torch.Tensor)]
    inputs += [weight for one in arguments if isinstance(one, nn.Module) for weight in one.parameters()]
    ours, theirs = layer(*arguments), layer.by_torch(*arguments)
    torch.testing.assert_close(ours, theirs)
    slopes = [torch.randn_like(output) for output in theirs if output.requires_grad]
    torch.testing.assert_close(*(torch.autograd.grad(one[: len(slopes)], inputs, slopes) for one in (ours, theirs)))


@pytest.mark.parametrize(("rows", "inner", "columns"), [(0, 3, 16), (1, 1, 16), (131, 300, 48), (8, 5, 6), (3, 0, 6)])
def test_a_product_of_any_shape_is_numpys(rows, inner, columns):
    left, right, total = (torch.randn(shape).numpy() for shape in ((inner, rows), (inner, columns), (rows, columns)))
    np.testing.assert_allclose(product(left.T, right, plus=total), total + left.T @ right, atol=1e-4)


@pytest.mark.parametrize(("width", "is_normed"), [(6, True), (64, True), (64, False)])
def test_the_sums_of_bags(width, is_normed):
    bags = Bags(np.array([1, 2, 2, 8, 1], np.uint32), np.linspace(1, 2, 5, dtype=np.float32), np.array([0, 3, 3, 5]))
    assert_forms_agree(sum_bags, normal(9, width), bags, is_normed)


@pytest.mark.parametrize("width", WIDTHS)
def test_the_layers(width):
    wide = width + 32
    assert_forms_agree(layers.gate_positions, normal(POSITIONS, wide), nn.Linear(wide, wide), nn.Linear(wide, wide))
    gate, shift, from_summary = nn.Linear(wide, width), nn.Linear(wide, width), nn.Linear(wide + width, width)
    linears = gate, shift, nn.Linear(width, width, bias=False), from_summary, nn.Linear(width, 1, bias=False)
    assert_forms_agree(layers.score_moves, normal(MOVES, width), normal(POSITIONS, wide), STARTS, *linears)
    embedded, summaries = normal(POSITIONS, width), normal(POSITIONS, wide + width)
    assert_forms_agree(layers.score_positions, embedded, summaries, from_summary, nn.Linear(width, 1))


def test_changing_a_layers_output_in_place_is_refused_as_torch_would():
    (gated,) = layers.gate_positions(normal(POSITIONS, 32), nn.Linear(32, 32), nn.Linear(32, 32))
    with pytest.raises(RuntimeError, match="inplace"):
        gated.relu_().sum().backward()


@pytest.mark.parametrize("ratio", [0.5, 0.9, 1.1, 2])
def test_the_loss_within_the_clip_and_beyond_it(ratio):
    scores, chosen = normal(MOVES), STARTS[1:] - 1
    log_probs = torch.stack([own.log_softmax(0)[-1] for own in scores.detach().tensor_split(STARTS[1:-1].tolist())])
    choices = Choices(STARTS, chosen, (log_probs - np.log(ratio)).numpy())
    targets = Targets(np.array([1.1, 2.3, -0.7, 0.3, -1.9], np.float32), torch.randn(POSITIONS).numpy(), 0.7, 0.1)
    assert_forms_agree(ppo_loss, scores, normal(POSITIONS), choices, targets)


def test_moves_are_drawn_by_their_softmax():
    probs, positions = torch.tensor([0.2, 0, 0.5, 0.3, 0]), 10_000
    choices = sample_moves((probs.log() + 200).repeat(positions), 5 * np.arange(positions + 1))
    drawn = choices.moves - choices.starts[:-1]
    assert np.bincount(drawn) / positions == pytest.approx([0.2, 0, 0.5, 0.3], abs=0.02)
    np.testing.assert_allclose(np.exp(choices.log_probs), probs[drawn], rtol=1e-4)


@pytest.mark.parametrize("shape", [(64, 32), (32, 96), (6, 38)])
@pytest.mark.parametrize("update", [adam, muon])
def test_an_optimisers_updates(update, shape):
    state = [torch.zeros(one) for one in ([shape, shape, ()] if update is adam else [shape])]
    theirs = [torch.randn(shape), *state]
    ours = [one.numpy().copy() for one in theirs]
    for gradient in torch.randn(3, *shape):
        update.on_cpu(ours[0], gradient.numpy(), *ours[1:], 0.1)
        update.by_torch(theirs[0], gradient, *theirs[1:], 0.1)
    torch.testing.assert_close([*map(torch.from_numpy, ours)], theirs)


def test_muons_step_has_even_singular_values():
    weight, momentum = np.zeros((2, 64, 16), np.float32)
    muon.on_cpu(weight, torch.randn(64, 16).numpy(), momentum, 1.0)
    assert np.linalg.svdvals(weight) == pytest.approx(1, abs=0.35)


def test_every_row_in_use_is_trained():
    sums, bags = EmbeddingBag(9, 32, 0.0), Bags(np.array([70, 5], np.uint32), np.ones(2, np.float32), np.array([0, 2]))
    (optimizer := AdamAndMuon(sums)).set_rate(0.1)
    sums.look_up(bags)
    sums(bags).sum().backward()
    optimizer.use_up_gradients()
    assert (sums.table.any(1).nonzero()[:, 0].tolist(), sums.table.grad) == ([1, 2], None)
