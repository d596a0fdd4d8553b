"""The two large networks as a PyTorch user would write them from the papers: the peer for speed and tests."""

import numpy as np
import torch
from torch import nn


def drug_cnn2(points: int, classes: int, dropout: float = 0.1) -> nn.Sequential:
    layers: list[nn.Module] = []
    for channels, kernel in [(1, 21), (64, 19), (64, 17)]:
        layers += [nn.Conv1d(channels, 64, kernel), nn.BatchNorm1d(64), nn.ReLU()]
        layers += [nn.MaxPool1d(3), nn.Dropout(dropout)]
    network = nn.Sequential(*layers, nn.AdaptiveMaxPool1d(1), nn.Flatten(), nn.Linear(64, classes))
    for layer in network:
        if isinstance(layer, nn.Conv1d | nn.Linear):
            nn.init.xavier_normal_(layer.weight)
    return network


def origin_cnn(points: int, classes: int) -> nn.Sequential:
    layers: list[nn.Module] = []
    for channels, filters, kernel in [(1, 16, 21), (16, 32, 19), (32, 64, 17)]:
        layers += [nn.Conv1d(channels, filters, kernel), nn.BatchNorm1d(filters), nn.ReLU()]
    head = [nn.Flatten(), nn.Linear(64 * (points - 54), 512), nn.ReLU(), nn.Linear(512, classes)]
    return nn.Sequential(*layers, *head)


PLAIN = {"drug-cnn": drug_cnn2, "origin-cnn": origin_cnn}


def train(name: str, x: np.ndarray, y: np.ndarray, epochs: int, batch_size: int, seed: int = 0) -> nn.Module:
    torch.manual_seed(seed)
    network = PLAIN[name](x.shape[1], int(y.max()) + 1)
    optimiser = torch.optim.Adam(network.parameters(), 1e-3)
    inputs, targets = torch.tensor(x[:, None], dtype=torch.float32), torch.tensor(y)
    for _ in range(epochs):
        for rows in torch.randperm(len(y)).split(batch_size):
            optimiser.zero_grad()
            nn.functional.cross_entropy(network(inputs[rows]), targets[rows]).backward()
            optimiser.step()
    return network.eval()
