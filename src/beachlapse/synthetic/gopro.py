"""Writing pictures as a GoPro does."""

from datetime import datetime
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image

FRAMES_PER_FOLDER = 999


def gopro_path(index: int, per_folder: int = FRAMES_PER_FOLDER) -> Path:
    """Where the frame with this index, from 0, lies on a card. Names repeat from folder to folder."""
    folder, number = divmod(index, per_folder)
    return Path("DCIM", f"{100 + folder}GOPRO", f"G001{number + 1:04d}.JPG")


def write_frame(rgb: np.ndarray, path: Path, taken: datetime | None, model: str = "HERO4 Silver") -> None:
    """Write a JPEG whose EXIF gives the camera clock's time, without a zone."""
    exif = Image.Exif()
    exif[ExifTags.Base.Make], exif[ExifTags.Base.Model] = "GoPro", model
    if taken is not None:
        exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal] = f"{taken:%Y:%m:%d %H:%M:%S}"
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(rgb).save(path, format="JPEG", quality=92, exif=exif)
