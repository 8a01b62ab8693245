"""What is measured on one frame for triage. Verdicts come later, from all of a camera's frames."""

from typing import NamedTuple

import cv2
import numpy as np

GRID = (12, 16)
BORDER = 0.07  # Of the height, left out above and below: that is where cameras burn in a banner.
_WORKING_WIDTH = 700

# The paper gives none of these; they are the usual values of the dark channel prior.
_PATCH, _HAZE_REMOVED, _T0, _BRIGHTEST = 15, 0.95, 0.1, 0.001


class Scores(NamedTuple):
    sharpness: float  # Equation 9, with the 1/N that it omits.
    dehazed_sharpness: float  # The same of equation 10.
    brightness: float  # The mean grey level, 0 to 255.
    texture: np.ndarray  # (fine, coarse and blob contrast, *GRID).


def score(rgb: np.ndarray) -> Scores:
    grey = cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)
    border = round(len(grey) * BORDER)
    inner = grey[border : len(grey) - border]
    return Scores(sharpness(grey), sharpness(dehaze(rgb, grey)), cv2.mean(inner)[0], texture(inner))


def sharpness(grey: np.ndarray) -> float:
    """The variance of the Laplacian (equations 8 and 9) of a uint8 picture."""
    return float(cv2.meanStdDev(cv2.Laplacian(grey, cv2.CV_16S))[1][0, 0] ** 2)


def dehaze(rgb: np.ndarray, grey: np.ndarray) -> np.ndarray:
    """The scene radiance of equation 10, in grey, uint8.

    Air-light and transmission come from every fourth pixel: both vary slowly.
    """
    step = 4
    sample = np.ascontiguousarray(rgb[::step, ::step])
    patch = np.ones((_PATCH // step + 2,) * 2, np.uint8)
    darkest = cv2.split(cv2.erode(sample, patch))
    dark = np.minimum.reduce(darkest)
    at_least = cv2.calcHist([dark], [0], None, [256], [0, 256]).ravel()[::-1].cumsum()[::-1]
    haziest = dark >= np.flatnonzero(at_least >= _BRIGHTEST * dark.size)[-1]
    air = np.maximum(cv2.mean(sample, haziest.view(np.uint8))[:3], 1).astype(np.float32)
    haze = np.minimum.reduce([channel / light for channel, light in zip(darkest, air, strict=True)])
    # Smoothed, so that the edges of the patches do not pass for sharpness.
    transmission = cv2.GaussianBlur(1 - _HAZE_REMOVED * haze, (0, 0), len(patch))
    gain = cv2.resize(1 / np.maximum(transmission, _T0), grey.shape[::-1])
    air_grey = float(air @ (0.299, 0.587, 0.114))
    radiance = np.empty_like(grey)
    for top in range(0, len(grey), 64):  # In strips that stay in the processor's cache.
        rows = slice(top, top + 64)
        radiance[rows] = np.clip((grey[rows] - np.float32(air_grey)) * gain[rows] + (air_grey + 0.5), 0, 255)
    return radiance


def texture(grey: np.ndarray) -> np.ndarray:
    """Contrast in each cell of GRID: of fine detail, of detail 8 times larger, and of round blobs.

    Sizes are relative to the frame's width and contrast to its brightness, so exposure changes nothing.
    """
    while grey.shape[1] > 2 * _WORKING_WIDTH:
        grey = cv2.resize(grey, (grey.shape[1] // 2, max(len(grey) // 2, 1)), interpolation=cv2.INTER_AREA)
    fine: np.ndarray = grey.astype(np.float32)
    if grey.shape[1] > _WORKING_WIDTH:
        fine = cv2.pyrDown(fine)
    middle = cv2.pyrDown(cv2.pyrDown(fine))
    coarse = cv2.pyrDown(middle)
    xx, yy, xy = (cv2.Sobel(middle, cv2.CV_32F, *order) for order in ((2, 0), (0, 2), (1, 1)))
    blobs = np.maximum(xx * yy - xy * xy, 0)  # The Hessian's determinant, which is 0 along waves and edges.
    fine = cv2.GaussianBlur(fine, (3, 3), 0)  # Or the sensor's noise would pass for detail.
    # Spread as far as the coarse filter reaches, or the cell beside a sharp horizon would look smeared.
    fine = cv2.GaussianBlur(cv2.pyrDown(cv2.pyrDown(cv2.Laplacian(fine, cv2.CV_32F) ** 2)), (0, 0), 2)
    energies = [fine, cv2.Laplacian(coarse, cv2.CV_32F) ** 2, blobs]
    light = (_cells(middle) + middle.mean()) / 2 + 5
    return np.stack([np.sqrt(_cells(energy) + 0.001) / light for energy in energies])


def _cells(values: np.ndarray) -> np.ndarray:
    return cv2.resize(values, GRID[::-1], interpolation=cv2.INTER_AREA)
