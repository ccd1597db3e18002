"""From a photograph's file to a palette PNG, against libimagequant."""

import io
from functools import partial

import imagequant
import numpy as np
from PIL import Image
from skimage import data
from sklearn.datasets import load_sample_image

from benchmarks.harness import Options, Section, ms, race
from scripts.live_server import Server, serve

PHOTOGRAPHS = {
    "china": partial(load_sample_image, "china.jpg"),
    "flower": partial(load_sample_image, "flower.jpg"),
    "coffee": data.coffee,
    "astronaut": data.astronaut,
}


def ours(server: Server, file: bytes, k: int) -> bytes:
    dataset = server.client.post("/api/datasets/upload", files={"file": file}).raise_for_status().json()
    run = server.post("/api/fit", {"dataset": dataset["id"], "k": k})
    return server.client.get(f"/api/runs/{run['id']}/picture").raise_for_status().content


def peer(file: bytes, k: int) -> bytes:
    image = imagequant.quantize_pil_image(Image.open(io.BytesIO(file)), dithering_level=0, max_colors=k)
    image.save(png := io.BytesIO(), "PNG")
    return png.getvalue()


def squared_error(file: bytes, png: bytes) -> float:
    first, second = (np.asarray(Image.open(io.BytesIO(each)).convert("RGB"), float) for each in (file, png))
    return float(((first - second) ** 2).sum())


def measure(options: Options) -> list[Section]:
    rounds, files, rows = 1 if options.quick else 3, [], []
    for load in PHOTOGRAPHS.values():
        Image.fromarray(load()).save(file := io.BytesIO(), "JPEG", quality=95)
        files.append(file.getvalue())
    with serve() as server:
        for k in 16, 64, 256:
            errors, times = [], []
            for photo in files:
                jobs = {"ours": partial(ours, server, photo, k), "peer": partial(peer, photo, k)}
                errors.append(squared_error(photo, jobs["ours"]()) / squared_error(photo, jobs["peer"]()))
                times.append(list(race(jobs, rounds).values()))
            mine, theirs = np.mean(times, axis=0)
            ratios = f"{min(errors):.2f} to {max(errors):.2f}"
            rows.append([k, ms(mine), ms(theirs), f"{theirs / mine:.1f}×", ratios])
    method = (
        f"Four JPEG photographs of about 260,000 pixels ({', '.join(PHOTOGRAPHS)}, from scikit-learn and "
        "scikit-image) are uploaded over HTTP, stored, fitted and downloaded as palette PNGs. The peer is "
        "Pillow with libimagequant, in-process and without dithering. Times are means over the photographs "
        f"of the medians of {rounds} alternating rounds."
    )
    header = ["k", "ours", "libimagequant", "speed-up", "our squared RGB error over theirs"]
    return [Section("From a photograph to a palette PNG", method, header, rows)]
