"""The part of the camera's image that encoders see, and a ray caster that draws it from states.

Drawing gives the masks of tracked objects. It also gives training its images, from any viewpoint
and in batches, under the simulator's light. Everything is in the table frame.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import product

import cv2
import numpy as np
import torch
from ta_core.profile import Profile
from ta_core.scene import BOWL_FLOOR, COLORS
from ta_core.signals import Frame
from ta_core.tokens import COLOR_WORDS, LOOKS, POSE, SLOTS, table_frame
from ta_learning.devices import send
from torch import Tensor
from torch.nn.functional import normalize

SIZE = 196
"""The side of an encoder's image, in pixels."""

_HEADROOM = 0.14
_TABLE = (0.58, 0.57, 0.55)
_SUN = (0.28, -0.233, 0.931)
_FAR = 1e3


@dataclass(frozen=True)
class Lens:
    pose: list[list[float]]
    """(4, 4): the camera's optical frame."""
    window: list[float]
    """Left, top, right and bottom, as x / z and y / z of that frame."""

    @classmethod
    def of(cls, profile: Profile) -> "Lens":
        area = profile.workspace
        pose = table_frame(area) @ profile.camera.pose
        box = np.array(list(product((-1, 1), (-1, 1), (0, 1)))) * (*area.half_size, _HEADROOM)
        seen = (box - pose[:3, 3]) @ pose[:3, :3]
        slopes = seen[:, :2] / seen[:, 2:]
        window = np.concatenate([slopes.min(axis=0), slopes.max(axis=0)])
        return cls(pose.round(4).tolist(), window.round(4).tolist())

    def crop(self, frame: Frame) -> Tensor:
        """(3, SIZE, SIZE)."""
        corners = np.reshape(self.window, (2, 2)) * frame.intrinsics.diagonal()[:2]
        corners += frame.intrinsics[:2, 2]
        width, height = np.ptp(corners, axis=0).round().astype(int).tolist()
        patch = cv2.getRectSubPix(frame.color, (width, height), corners.mean(axis=0).tolist())
        small = cv2.resize(patch, (SIZE, SIZE), interpolation=cv2.INTER_AREA)
        return torch.from_numpy(small).permute(2, 0, 1) / 255

    @cached_property
    def origin(self) -> Tensor:
        return torch.tensor(self.pose)[:3, 3]

    @cached_property
    def rays(self) -> Tensor:
        """(SIZE, SIZE, 3)."""
        left, top, right, bottom = self.window
        share = (torch.arange(SIZE) + 0.5) / SIZE
        x, y = torch.meshgrid(
            left + share * (right - left), top + share * (bottom - top), indexing="xy"
        )
        return torch.stack([x, y, torch.ones_like(x)], -1) @ torch.tensor(self.pose)[:3, :3].T

    @cached_property
    def ground(self) -> Tensor:
        """(2, SIZE, SIZE): the point of the table that each pixel shows."""
        reach = -self.origin[2] / self.rays[..., 2:]
        return (self.origin + reach * self.rays)[..., :2].permute(2, 0, 1).contiguous()

    def draw(self, state: Tensor, present: Tensor) -> tuple[Tensor, Tensor]:
        """Images (batch, 3, SIZE, SIZE) and masks (batch, SLOTS, SIZE, SIZE)."""
        origin, rays = send(self.origin, state.device), send(self.rays, state.device)
        color, hit = trace(state, present, origin.view(1, 1, 3), rays.view(1, -1, 3))
        masks = hit[:, None] == torch.arange(SLOTS, device=state.device)[:, None]
        return color.mT.unflatten(-1, (SIZE, SIZE)), masks.unflatten(-1, (SIZE, SIZE))


@torch.no_grad()
def trace(state: Tensor, present: Tensor, origins: Tensor, rays: Tensor) -> tuple[Tensor, Tensor]:
    """For rays (batch or 1, n, 3): colours (batch, n, 3), and which row each meets, or -1."""
    x, y, z, width, height, yaw = state[..., :POSE, None].unbind(2)
    cylinder, sphere, bowl = (
        state[..., POSE + LOOKS.index(shape), None] > 0.5
        for shape in ("cylinder", "sphere", "bowl")
    )
    cos, sin, radius = yaw.cos(), yaw.sin(), width / 2
    ox, oy, oz = (origins[:, None, :, k] - at for k, at in enumerate((x, y, z)))
    dx, dy, dz = rays[:, None].unbind(-1)

    def slab(start: Tensor, ray: Tensor, half: Tensor) -> tuple[Tensor, Tensor]:
        inverse = 1 / (ray + 1e-9)
        middle, reach = -start * inverse, half * inverse.abs()
        return middle - reach, middle + reach

    enter_x, leave_x = slab(cos * ox + sin * oy, cos * dx + sin * dy, radius)
    enter_y, leave_y = slab(cos * oy - sin * ox, cos * dy - sin * dx, radius)
    enter_z, leave_z = slab(oz, dz, height / 2)
    length = dx * dx + dy * dy + sphere * (dz * dz) + 1e-9
    middle = -(ox * dx + oy * dy + sphere * oz * dz) / length
    reach = (middle.square() - (ox * ox + oy * oy + sphere * oz * oz - radius**2) / length).sqrt()
    is_round = cylinder | sphere | bowl
    enter = torch.where(is_round, middle - reach, enter_x.maximum(enter_y))
    leave = torch.where(is_round, middle + reach, leave_x.minimum(leave_y))
    # A ray that comes in over a bowl's rim goes on to its far wall or its floor.
    hollow = bowl & (enter_z > enter)
    depth = torch.where(hollow, leave.minimum(leave_z + BOWL_FLOOR / dz), enter.maximum(enter_z))
    met = present[..., None] & (enter.maximum(enter_z) < leave.minimum(leave_z))
    depth, row = depth.masked_fill(~met, _FAR).min(1)

    seen = state.gather(1, row[..., None].expand(-1, -1, state.shape[-1]))
    hit = depth < _FAR
    up, sun, table = send([(0, 0, 1), _SUN, _TABLE], state.device)
    normal = torch.where(hit[..., None], _normal(seen, origins + depth[..., None] * rays), up)
    normal = normal * -(normal * rays).sum(-1, keepdim=True).sign()
    ahead = normalize(rays.mean(1, keepdim=True), dim=-1)
    light = 0.42 + 0.25 * (-normal * ahead).sum(-1).relu() + 0.35 * (normal * sun).sum(-1).relu()
    palette = send([*COLORS.values(), (0.5, 0.5, 0.5)], state.device)
    paint = palette[seen[..., POSE : POSE + len(COLOR_WORDS)].argmax(-1)]
    return torch.where(hit[..., None], paint, table) * light[..., None], row.masked_fill(~hit, -1)


def _normal(state: Tensor, points: Tensor) -> Tensor:
    """(..., 3), up to its sign, at points on the surfaces of objects (..., STATE)."""
    offset, yaw = points - state[..., :3], state[..., 5]
    cube, sphere, bowl = (
        state[..., POSE + LOOKS.index(shape), None] > 0.5 for shape in ("cube", "sphere", "bowl")
    )
    heading = torch.atan2(offset[..., 1], offset[..., 0])
    face = yaw + ((heading - yaw) / (torch.pi / 2)).round() * (torch.pi / 2)
    heading = torch.where(cube[..., 0], face, heading)
    side = torch.stack([heading.cos(), heading.sin(), torch.zeros_like(heading)], -1)
    level = offset[..., 2:].abs() > state[..., 4:5] / 2 - 1e-4 - bowl * BOWL_FLOOR
    flat = torch.where(level, send((0.0, 0.0, 1.0), offset.device), side)
    return torch.where(sphere, normalize(offset, dim=-1), flat)
