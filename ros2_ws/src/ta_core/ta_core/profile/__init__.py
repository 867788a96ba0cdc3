"""Every fact about one robot and its camera, read from a YAML file. SI units, unless named."""

from dataclasses import replace
from importlib import metadata, resources
from pathlib import Path
from typing import Literal, get_args

from pydantic import Field, field_validator

from ta_core.clearance import Hand
from ta_core.documents import DocumentError, Section, read_document, validate, within
from ta_core.profile.agreement import check_agreement
from ta_core.profile.arm import Arm, Gripper, Table, at_most
from ta_core.profile.camera import Camera
from ta_core.profile.driver import Driver, Safety
from ta_core.workspace import Viewpoint, Workspace

__all__ = ["Arm", "Camera", "Gripper", "Profile", "load_profile", "with_driver_urdf"]

_SCALES = (0.4, 2.0)


class Profile(Section):
    version: Literal[1]
    name: str
    base_frame: str
    urdf: Path
    """In the file: a path from the profile's folder, or from one of the next two."""
    urdf_distribution: str | None = None
    """The installed Python distribution that ships the URDF, if one does."""
    urdf_package: str | None = None
    """The same for an importable package."""
    rename: dict[str, str] = Field(default_factory=dict)
    """Joints and links that the driver calls otherwise: the URDF's name, and the driver's."""
    table: Table = Table()
    workspace: Workspace
    hand: Hand
    arm: Arm
    gripper: Gripper
    camera: Camera
    driver: Driver = Driver()
    safety: Safety = Safety()
    driver_urdf: str = ""
    """The text of the driver's `robot_description`; see `with_driver_urdf`."""

    def __hash__(self) -> int:
        return hash((self.name, self.urdf, self.workspace))

    @property
    def frame(self) -> str:
        """The work frame, which every position is in: the table top is its z = 0."""
        return self.base_frame if self.table == Table() else "work_frame"

    @field_validator("workspace")
    @classmethod
    def _has_area(cls, workspace: Workspace) -> Workspace:
        if min(workspace.half_size) <= 0:
            raise ValueError("x and y must each be [low, high]")
        at_most(3, "metres")(max(*workspace.x, *workspace.y, key=abs))
        if not _SCALES[0] <= workspace.scale <= _SCALES[1]:
            raise ValueError("scale must be from {:g} to {:g}".format(*_SCALES))
        return workspace


def load_profile(path: Path | str, viewpoint: str = "viewer") -> Profile:
    """Read a profile. Raises DocumentError, naming the file and the field."""
    path = Path(path)
    views: dict[str, Viewpoint] = {view: view for view in get_args(Viewpoint)}
    if viewpoint not in views:
        raise DocumentError(f"viewpoint: {viewpoint!r} is not one of {', '.join(views)}")
    with within(path):
        profile = _with_urdfs(validate(Profile, read_document(path)), path.parent)
        check_agreement(profile)
    workspace = replace(profile.workspace, viewpoint=views[viewpoint])
    return profile.model_copy(update={"workspace": workspace})


def with_driver_urdf(profile: Profile, description: str) -> Profile:
    """`profile` with the kinematics of a driver's URDF. Raises DocumentError if they disagree."""
    if not description.strip():
        raise DocumentError("robot_description: is empty")
    profile = profile.model_copy(update={"driver_urdf": description})
    check_agreement(profile)
    return profile


def _with_urdfs(profile: Profile, folder: Path) -> Profile:
    gripper, home = profile.gripper, folder
    if gripper.urdf:
        found = _find("gripper.urdf", gripper.urdf, folder, gripper.urdf_package)
        gripper = gripper.model_copy(update={"urdf": found})
    if name := profile.urdf_distribution:
        try:
            home = Path(str(metadata.distribution(name).locate_file("")))
        except metadata.PackageNotFoundError:
            raise DocumentError(f"urdf_distribution: run `pip install {name}`") from None
    urdf = _find("urdf", profile.urdf, home, profile.urdf_package)
    return profile.model_copy(update={"urdf": urdf, "gripper": gripper})


def _find(field: str, path: Path, folder: Path, package: str | None) -> Path:
    if package:
        try:
            folder = Path(str(resources.files(package)))
        except (ImportError, TypeError):
            raise DocumentError(f"{field}_package: there is no package {package!r}") from None
    # A profile that was written on Windows may have backslashes in a relative path.
    urdf = (folder / Path(str(path).replace("\\", "/")).expanduser()).resolve()
    if not urdf.is_file():
        raise DocumentError(f"{field}: there is no file {urdf}")
    return urdf
