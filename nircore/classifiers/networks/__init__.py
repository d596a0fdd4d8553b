"""The published networks, on one training loop. Their declarations import without torch."""

from nircore.classifiers.networks.convolutional import DrugCnn, ImagingCnn, OriginCnn
from nircore.classifiers.networks.dense import Autoencoder, BackPropagation

__all__ = ["Autoencoder", "BackPropagation", "DrugCnn", "ImagingCnn", "OriginCnn"]
