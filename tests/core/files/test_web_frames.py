import io

import numpy as np
from PIL import Image

from core.files.web_frames import MAX_LOSSLESS_BYTES, encode_patch


def draw_patch(canvas, patch):
    canvas.alpha_composite(Image.open(io.BytesIO(patch.webp)).convert("RGBA"), (patch.x, patch.y))
    return np.asarray(canvas)[..., :3] @ [1 << 16, 1 << 8, 1]


def test_patches_reproduce_each_frame_exactly():
    generator, canvas = np.random.default_rng(1), Image.new("RGBA", (40, 30))
    palette = generator.integers(0, 2**24, 200, np.uint32)
    previous, pixels = None, generator.choice(palette, (30, 40))
    for _ in range(20):
        assert (draw_patch(canvas, encode_patch(pixels, previous)) == pixels).all()
        assert encode_patch(pixels, pixels.copy()) is None
        is_changed = generator.random(pixels.shape) < 0.01
        previous, pixels = pixels, np.where(is_changed, generator.choice(palette), pixels)


def test_large_patch_is_lossy_and_keeps_its_colours():
    noise = np.random.default_rng(1).integers(0, 16, (400, 400, 3))
    pixels = ((noise + np.array([200, 100, 20])) @ [1 << 16, 1 << 8, 1]).astype(np.uint32)
    patch = encode_patch(pixels, None)
    assert len(patch.webp) < MAX_LOSSLESS_BYTES
    mean_color = np.asarray(Image.open(io.BytesIO(patch.webp))).mean(axis=(0, 1))
    assert np.abs(mean_color - [207.5, 107.5, 27.5]).max() < 3
