"""Pictures as tables, with a row for each pixel, and back as PNG files. Importing this loads Pillow."""

import io
import math
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from descent_lab.data.columns import Column, Field
from descent_lab.data.storage import InMemory
from descent_lab.data.table import Table
from descent_lab.errors import BadInput, TooLarge
from descent_lab.limits import MAX_ROWS
from descent_lab.model import Floats, Ints, Labels
from descent_lab.notes import Note

CHANNELS = ("red", "green", "blue")

_FORMATS = ("PNG", "JPEG", "TIFF", "WEBP", "GIF", "BMP")
# The sensor of a 24-megapixel camera has a little more than that.
_MOST_PIXELS = 25_000_000
_PALETTE_SIZE = 256
# The default level is slower, and saves only about a tenth.
_COMPRESSION = 3


def read_picture(file: BinaryIO) -> Table:
    try:
        with Image.open(file, formats=_FORMATS) as image:
            check_pixels(image.width * image.height)
            ImageOps.exif_transpose(image, in_place=True)
            # Pillow would clip 16-bit and floating-point greys to 255.
            return of_array(np.asarray(image)[..., None]) if image.mode[0] in "IF" else _table(image)
    except (Image.DecompressionBombError, Image.DecompressionBombWarning):
        raise _too_large() from None


def of_array(array: NDArray[Any]) -> Table:
    """Height × width × 1, 3 or 4 channels, whose values run to 1, 255 or 65,535."""
    if not np.isfinite(array).all() or array.min() < 0 or (top := float(array.max())) > 65_535:
        raise BadInput("The picture's values must run from 0 to 1, 255 or 65,535; scale them.")
    if array.dtype != np.uint8:
        white = 65_535 if top > 255 else 1 if top <= 1 and array.dtype.kind in "fb" else 255
        array = (array.astype(np.float32) * (255 / white)).round().astype(np.uint8)
    return _table(Image.fromarray(array[..., 0] if array.shape[2] == 1 else array))


def check_pixels(pixels: int) -> None:
    if pixels > _MOST_PIXELS:
        raise _too_large()


def size_of(table: Table) -> tuple[int, int]:
    if table.picture is None:
        raise BadInput("These rows are not the pixels of a picture; upload a picture, and edit no rows.")
    return table.picture


def original_png(table: Table, rows: Ints | None = None) -> bytes:
    """The whole picture, or the smaller one that a grid of its rows makes."""
    height, width = size_of(table)
    channels = [table.numbers(name) for name in CHANNELS]
    if (clear := np.isnan(channels[0])).any():
        channels = [*map(np.nan_to_num, channels), 255 * ~clear]
    pixels = np.stack([channel.astype(np.uint8) for channel in channels], axis=1)
    image = pixels.reshape(height, width, -1) if rows is None else pixels[rows]
    return _png(Image.fromarray(image), compress_level=1)


def painted_png(size: tuple[int, int], labels: Labels, centroids: Floats) -> bytes:
    """Each pixel in its centroid's colour, and transparent where its label is -1."""
    colours = centroids.round().clip(0, 255).astype(np.uint8)
    if clear := bool(labels.min() < 0):
        colours = np.vstack([colours, np.zeros(3, np.uint8)])
        labels = np.where(labels < 0, np.int16(len(centroids)), labels)
    if len(colours) > _PALETTE_SIZE:
        image = Image.fromarray(colours[labels].reshape(*size, 3))
        if clear:
            image.putalpha(Image.fromarray((labels < len(centroids)).reshape(size)))
        return _png(image)
    image = Image.fromarray(labels.astype(np.uint8).reshape(size))
    image.putpalette(colours.tobytes())
    return _png(image, **({"transparency": len(centroids)} if clear else {}))


def _table(image: Image.Image) -> Table:
    image, notes = image.convert("RGBA" if image.has_transparency_data else "RGB"), []
    width, height = image.size
    if width * height > MAX_ROWS:
        scale = math.sqrt(MAX_ROWS / (width * height))
        size = min(max(int(width * scale), 1), MAX_ROWS), min(max(int(height * scale), 1), MAX_ROWS)
        image = image.resize(size, Image.Resampling.BOX)
        notes.append(
            Note(
                "scaled-down",
                f"The picture was scaled down from {width:,} × {height:,} to {size[0]:,} × {size[1]:,} "
                f"pixels, since a table has at most {MAX_ROWS:,} rows.",
            )
        )
    channels: list[Any] = [np.asarray(band).ravel() for band in image.split()]
    if len(channels) == 4 and (clear := channels.pop() < 128).any():
        if clear.all():
            raise BadInput("The picture is transparent all over; choose one with something in it.")
        channels = [np.where(clear, np.float16(np.nan), channel) for channel in channels]
        notes.append(Note("transparent", "Transparent pixels are not clustered, and stay transparent."))
    fields = [Field(Column.of(name, numeric=True), name, slot, None) for slot, name in enumerate(CHANNELS)]
    values = InMemory(image.width * image.height, [[channel] for channel in channels])
    return Table(values, fields, notes, picture=(image.height, image.width))


def _png(image: Image.Image, **options: int) -> bytes:
    image.save(file := io.BytesIO(), "PNG", **({"compress_level": _COMPRESSION} | options))
    return file.getvalue()


def _too_large() -> TooLarge:
    return TooLarge("The picture has more than 24 megapixels; scale it down.")
