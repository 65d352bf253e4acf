"""What every estimator shares: table to matrix, the training loop, seeds and limits."""
