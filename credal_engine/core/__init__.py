"""What every layer needs: errors, progress, array types, kernels and atomic writes."""
