"""One interface over TensorRT, CUDA and the CPU."""
