"""What the compiled kernels share: compiling, threads, SIMD, double-double arithmetic and distances."""
