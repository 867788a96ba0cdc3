from setuptools import find_packages, setup

NAME = "ta_viz"

setup(
    name=NAME,
    version="0.1.0",
    packages=find_packages(include=[f"{NAME}*"]),
    package_data={NAME: ["**/*"]},
    exclude_package_data={NAME: ["*.pyc"]},
    data_files=[
        ("share/ament_index/resource_index/packages", [f"resource/{NAME}"]),
        (f"share/{NAME}", ["package.xml"]),
    ],
    extras_require={"test": ["pytest"]},
    entry_points={"console_scripts": [f"node = {NAME}.node:main", f"web = {NAME}.web.node:main"]},
)
