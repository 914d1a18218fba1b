"""The network of Navaroli et al.: one hidden layer, trained by full-batch descent with momentum."""
