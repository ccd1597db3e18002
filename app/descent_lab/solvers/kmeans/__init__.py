"""k-means by Lloyd's two half-steps."""
