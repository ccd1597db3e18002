"""Making pictures, and reading them."""

import io

import numpy as np
from PIL import Image

PIXELS = np.random.default_rng(0).integers(0, 256, (20, 30, 3), np.uint8)


def saved(pixels, kind="PNG", mode=None, **options):
    image = Image.fromarray(pixels)
    (image.convert(mode) if mode else image).save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


def opened(content, mode="RGB"):
    return np.asarray(Image.open(io.BytesIO(content)).convert(mode))


def painted(pixels, centroids, palette=None):
    """Each pixel assigned to its nearest centroid, and given that cluster's colour in `palette`."""
    labels = ((pixels[..., None, :] - np.array(centroids)) ** 2).sum(axis=-1).argmin(axis=-1)
    return np.round(centroids if palette is None else palette).astype(np.uint8)[labels]
