"""Download the language model that an adapter's config names into the Hugging Face cache."""

import json
import sys
from pathlib import Path

from huggingface_hub import snapshot_download

# Model repositories also hold ONNX copies and training logs, several times the size.
NEEDED = ["*.json", "merges.txt", "model*.safetensors"]


def main(config: Path) -> None:
    name = json.loads(config.read_text())["lm"]
    if Path(name).is_dir():
        return
    try:
        snapshot_download(name, allow_patterns=NEEDED)
    except KeyboardInterrupt:
        sys.exit(130)
    except Exception as error:  # The hub's errors share no base class with its HTTP client's.
        sys.exit(f"{name}: {error}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
