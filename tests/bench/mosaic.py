#!/usr/bin/env python3
# SPDX-License-Identifier: LGPL-2.1-or-later
"""mosaic.py FILE: writes scikit-image's CC0 photos, side by side, as one raw 3840x2160 GRAY8 frame."""

import itertools
import sys

import cv2
import numpy as np
import skimage.data

WIDTH, HEIGHT = 3840, 2160
TILE_WIDTH, TILE_HEIGHT = 384, 270
PHOTOS = ["astronaut", "camera", "coffee", "gravel", "chelsea", "brick", "coins"]


def tile(name: str) -> np.ndarray:
    photo = getattr(skimage.data, name)()
    grey = cv2.cvtColor(photo, cv2.COLOR_RGB2GRAY) if photo.ndim == 3 else photo
    top, left = (grey.shape[0] - TILE_HEIGHT) // 2, (grey.shape[1] - TILE_WIDTH) // 2
    return grey[top : top + TILE_HEIGHT, left : left + TILE_WIDTH]


def main() -> None:
    tiles = itertools.cycle([tile(name) for name in PHOTOS])
    rows = [[next(tiles) for _ in range(WIDTH // TILE_WIDTH)] for _ in range(HEIGHT // TILE_HEIGHT)]
    np.block(rows).tofile(sys.argv[1])


if __name__ == "__main__":
    main()
