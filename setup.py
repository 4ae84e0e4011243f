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
    install_requires=["numpy>=1.24,<2"],
    entry_points={"console_scripts": ["hats = hats.cli.main:main"]},
)
