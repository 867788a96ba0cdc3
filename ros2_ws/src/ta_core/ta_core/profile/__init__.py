"""Every fact about one robot and its camera, read from a YAML file. SI units, unless named."""

from dataclasses import replace
from importlib import metadata
from pathlib import Path
from typing import Literal, get_args

from pydantic import field_validator

from ta_core.clearance import Hand
from ta_core.documents import DocumentError, Section, read_document, validate
from ta_core.profile.arm import Arm, Gripper
from ta_core.profile.camera import Camera
from ta_core.workspace import Viewpoint, Workspace

__all__ = ["Arm", "Camera", "Gripper", "Profile", "load_profile"]


class Profile(Section):
    version: Literal[1]
    name: str
    base_frame: str
    urdf: Path
    """In the file: a path from the profile's folder, or from that of `urdf_distribution`."""
    urdf_distribution: str | None = None
    """The installed Python distribution that ships the URDF, if one does."""
    workspace: Workspace
    hand: Hand
    arm: Arm
    gripper: Gripper
    camera: Camera

    @field_validator("workspace")
    @classmethod
    def _has_area(cls, workspace: Workspace) -> Workspace:
        if min(workspace.half_size) <= 0:
            raise ValueError("x and y must each be [low, high]")
        return workspace


def load_profile(path: Path | str, viewpoint: str = "viewer") -> Profile:
    """Read a profile. Raises DocumentError, naming the file and the field."""
    path = Path(path)
    views: dict[str, Viewpoint] = {view: view for view in get_args(Viewpoint)}
    if viewpoint not in views:
        raise DocumentError(f"viewpoint: {viewpoint!r} is not one of {', '.join(views)}")
    try:
        profile = validate(Profile, read_document(path))
        urdf = _find_urdf(profile, path.parent)
    except DocumentError as error:
        raise DocumentError(f"{path}: {error}") from None
    workspace = replace(profile.workspace, viewpoint=views[viewpoint])
    return profile.model_copy(update={"urdf": urdf, "workspace": workspace})


def _find_urdf(profile: Profile, folder: Path) -> Path:
    if name := profile.urdf_distribution:
        try:
            folder = Path(str(metadata.distribution(name).locate_file("")))
        except metadata.PackageNotFoundError:
            raise DocumentError(f"urdf_distribution: run `pip install {name}`") from None
    urdf = (folder / profile.urdf.expanduser()).resolve()
    if not urdf.is_file():
        raise DocumentError(f"urdf: there is no file {urdf}")
    return urdf
