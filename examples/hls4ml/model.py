"""Trains a small classifier and has hls4ml write a Vitis project for it; or checks a co-simulation of that project."""

import sys
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from hls4ml.model import ModelGraph
from hls4ml.utils.config import create_config
from numpy.typing import NDArray

Array: TypeAlias = NDArray[np.float64]

INPUTS, HIDDEN, CLASSES = 4, 8, 3
# One unit in the last place of `ap_fixed<16,6>`.
STEP = 2.0**-10


def samples(random: np.random.Generator, count: int) -> tuple[Array, NDArray[np.int64]]:
    """Points around one centre for each class, with their classes."""
    classes = random.integers(CLASSES, size=count)
    points = 2 * np.eye(CLASSES, INPUTS)[classes] + random.normal(0, 0.5, (count, INPUTS))
    return np.round(points / STEP) * STEP, classes


def dense(name: str, weights: Array) -> dict[str, Any]:
    inputs, outputs = weights.shape
    sizes = {"n_in": inputs, "n_out": outputs}
    return {"class_name": "Dense", "name": name, "weight_data": weights, "bias_data": np.zeros(outputs), **sizes}


def train(random: np.random.Generator) -> list[dict[str, Any]]:
    """The hidden layer is random, and the last one is fitted by least squares."""
    points, classes = samples(random, 1000)
    first = random.normal(0, 0.5, (INPUTS, HIDDEN))
    second = np.linalg.lstsq(np.maximum(points @ first, 0), 4 * np.eye(CLASSES)[classes])[0]
    return [
        {"class_name": "InputLayer", "name": "point", "input_shape": [INPUTS]},
        dense("hidden", first),
        {"class_name": "Activation", "name": "relu", "activation": "relu"},
        dense("scores", second.astype(np.float64)),
        {"class_name": "Softmax", "name": "softmax", "activation": "softmax", "axis": -1},
    ]


def write(project: Path) -> None:
    random = np.random.default_rng(1)
    config = create_config(output_dir=str(project), project_name="classify", backend="Vitis", clock_period=20)
    config["HLSConfig"] = {"Model": {"Precision": "ap_fixed<16,6>", "ReuseFactor": 1}}
    model = ModelGraph.from_layer_list(config, train(random))
    model.compile()
    points, _ = samples(random, 100)
    np.savetxt(project / "tb_data/tb_input_features.dat", points, fmt="%.10f")
    np.savetxt(project / "tb_data/tb_output_predictions.dat", model.predict(points), fmt="%.10f")


def check(project: Path) -> None:
    predicted = np.loadtxt(project / "tb_data/tb_output_predictions.dat")
    simulated = np.loadtxt(project / "target/rhls/csim/build/tb_data/rtl_cosim_results.log")
    # The test bench prints six digits.
    if not np.array_equal(np.round(simulated / STEP), predicted / STEP):
        sys.exit("The hardware's results are not those of `predict`.")
    print(f"All {len(predicted)} results have the bits of `predict`.")


if __name__ == "__main__":
    action, folder = sys.argv[1:]
    {"write": write, "check": check}[action](Path(folder))
