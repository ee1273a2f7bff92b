"""Which model `local:MODEL` names, and how its files are fetched."""

import json
import sys
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from trueup.domain.digest import digest
from trueup.domain.errors import InputError, shown

CONFIG, TOKENIZER, WEIGHTS = "config.json", "tokenizer.json", "model.safetensors"


@dataclass(frozen=True)
class HubModel:
    name: str
    version: str
    """The hub's revision, so that a later upload changes no verdict."""
    gigabytes: float

    def fetch(self) -> Path:
        """The folder in the hub's cache, once it holds the files that conversion needs."""
        from huggingface_hub import constants, hf_hub_download, try_to_load_from_cache
        from huggingface_hub.utils.tqdm import tqdm

        constants.HF_HUB_DISABLE_TELEMETRY = True
        if not isinstance(try_to_load_from_cache(self.name, WEIGHTS, revision=self.version), str):
            print(f"Downloading {self.name} ({self.gigabytes:.1f} GB), once.", file=sys.stderr, flush=True)
        # Left to itself, the hub shows no progress where stderr is a pipe or a log.
        bar: Any = partial(tqdm, mininterval=0.1 if sys.stderr.isatty() else 5)
        try:
            paths = [
                hf_hub_download(self.name, file, revision=self.version, token=False, tqdm_class=bar)
                for file in (CONFIG, TOKENIZER, WEIGHTS)
            ]
        except Exception as error:  # The hub's client lets errors of several libraries through.
            raise InputError(
                f"could not download {self.name} ({str(error).partition(chr(10))[0]}). Check the network "
                "and the free disk space and run this again, or name a copy: --judge local:FOLDER"
            ) from error
        return Path(paths[0]).parent


@dataclass(frozen=True)
class FolderModel:
    name: str
    version: str
    folder: Path

    def fetch(self) -> Path:
        return self.folder


Source = HubModel | FolderModel

_SIZES = {
    "base": HubModel("google/flan-t5-base", "7bcac572ce56db69c1ea7c8af255c5d7c9672fc2", 1.0),
    "large": HubModel("google/flan-t5-large", "0613663d0d48ea86ba8cb3d7a44f0f65dc596a2a", 3.1),
}
_ALTERNATIVES = (
    "Use local:base, local:large or local:FOLDER with a flan-T5 model in it. "
    "Run any other model behind an OpenAI-compatible server, as openai:MODEL."
)


def find_source(target: str, root: Path) -> Source:
    """A known name wins over a folder of the same name, which can be written `./base`."""
    size = target.casefold().removeprefix("google/").removeprefix("flan-t5-") if target else "large"
    if size in _SIZES:
        return _SIZES[size]
    folder = root / Path(target).expanduser()
    if not folder.is_dir():
        raise InputError(f"{shown(target)} is neither a model of the local judge nor a folder. {_ALTERNATIVES}")
    config = read_config(folder)
    if not (weights := weight_files(folder)) or not (folder / TOKENIZER).is_file():
        raise InputError(f"{folder}: the local judge needs {TOKENIZER} and {WEIGHTS} (or its shards) here")
    # Size and time stand in for the content, since hashing gigabytes would hold up every command.
    stamps = [(stat.st_size, stat.st_mtime_ns) for stat in map(Path.stat, [folder / TOKENIZER, *weights])]
    name = folder.resolve().name
    return FolderModel(name if "flan" in name.casefold() else f"flan-t5/{name}", digest(config, stamps), folder)


def weight_files(folder: Path) -> list[Path]:
    return sorted(path for path in folder.glob("model*.safetensors") if path.is_file())


def read_config(folder: Path) -> dict[str, Any]:
    try:
        config = json.loads((folder / CONFIG).read_bytes())
    except (OSError, ValueError) as error:
        raise InputError(f"{folder} holds no model: {CONFIG} cannot be read ({error})") from None
    if not (
        isinstance(config, dict)
        and config.get("model_type") == "t5"
        and config.get("feed_forward_proj") == "gated-gelu"
    ):
        raise InputError(f"{folder} is not a flan-T5 model (T5 with gated-gelu layers). {_ALTERNATIVES}")
    return config
