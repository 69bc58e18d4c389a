"""Complete experiments, from training to the finished figure."""
