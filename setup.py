"""The Python package alone, for pip. `colcon build` goes through CMakeLists.txt."""

from setuptools import find_packages, setup

setup(
    name="hats",
    version="0.1.0",
    description="What on the road deserves attention, and why each road user does what it does",
    license="Apache-2.0",
    python_requires=">=3.10",
    package_dir={"": "src"},
    packages=find_packages("src"),
    package_data={
        "": ["py.typed", "*.safetensors", "*.npz", "*.skops", "*.yaml", "*.json", "*.csv", "*.html", "*.js", "*.css"]
    },
    install_requires=[
        "mcap>=1.7",
        "msgspec",
        "networkx",
        "numba>=0.59",
        "numpy>=1.24,<2",
        "onnx",
        "onnxruntime",
        "opencv-python-headless>=4.5,<4.12",  # later ones need numpy 2
        "pandas>=2",
        "pillow",
        "protobuf",
        "pyarrow<22",  # later ones need numpy 2
        "PyYAML",
        "rosbags>=0.11",
        "safetensors",
        "scikit-learn>=1.5",
        "scipy",
        "skops",
        "torch>=2.5",
        "tqdm",
        "zstandard",
    ],
    extras_require={
        "mask2former": ["transformers"],
        "tensorrt": ["tensorrt>=10.3"],
        "benchmarks": ["pykeen", "requests", "transformers"],
    },
    entry_points={"console_scripts": ["hats = hats.cli.main:main"]},
)
