"""Plane geometry for pictures and checks."""

import numpy as np
from contourpy import LineType, contour_generator
from scipy.spatial import ConvexHull, Delaunay, QhullError

from mlab.core.view import View

NO_SEGMENTS = np.empty((0, 2, 2))


def signed_distance(points: np.ndarray, w: np.ndarray, b: float) -> np.ndarray:
    """From the hyperplane w·x + b = 0, positive on the side that w points to."""
    return (points @ w + b) / np.linalg.norm(w)


def foot(points: np.ndarray, w: np.ndarray, b: float) -> np.ndarray:
    """The nearest points on the hyperplane w·x + b = 0."""
    return points - np.multiply.outer((points @ w + b) / (w @ w), w)


def line_across(w: np.ndarray, b: float, view: View) -> np.ndarray:
    """(1, 2, 2): a stretch of the line w·x + b = 0 that spans the view, if w ≠ 0."""
    slope = w * view.span  # in these units the view is a unit square
    if not slope @ slope > 0:
        return NO_SEGMENTS
    centre = view.corners.mean(axis=0)
    middle = foot(np.zeros(2), slope, centre @ w + b)
    along = np.array([-slope[1], slope[0]]) / np.linalg.norm(slope)
    return centre + np.array([[middle - along, middle + along]]) * view.span


def ball(p: float) -> np.ndarray:
    """(96, 2): the outline of the unit ball of the Lp norm."""
    angle = np.linspace(0, 2 * np.pi, 96, endpoint=False)
    rays = np.column_stack([np.cos(angle), np.sin(angle)])
    return rays / np.linalg.norm(rays, p, axis=1, keepdims=True)


def contours(
    field: np.ndarray, view: View, levels: tuple[float, ...]
) -> list[tuple[np.ndarray, ...]]:
    """For each level, the paths along which `field` equals it."""
    stride = max(1, round((field.size / 40_000) ** 0.5))  # finer would not show
    rows, columns = (np.r_[0 : n - 1 : stride, n - 1] for n in field.shape)
    tracer = contour_generator(
        view.xs[columns],
        view.ys[rows],
        field[np.ix_(rows, columns)],
        line_type=LineType.Separate,
    )
    return [tuple(map(np.asarray, tracer.lines(level))) for level in levels]


def hull(points: np.ndarray) -> np.ndarray:
    """The corners of the convex hull, in order. Collinear points give its two ends."""
    span = np.ptp(points, axis=0)
    try:
        unit_box = (points - points[0]) / np.where(span > 0, span, 1)
        return points[ConvexHull(unit_box).vertices]
    except QhullError:
        along = points[:, span.argmax()]
        return points[[along.argmin(), along.argmax()]]


def shortest_link(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """(2, 2): the shortest segment between two convex polygons that do not meet."""
    links = []
    for corners, polygon in ((a, b), (b, a)):
        for start, end in zip(polygon, np.roll(polygon, -1, axis=0), strict=True):
            edge = end - start
            along = (corners - start) @ edge / (edge @ edge or 1.0)
            nearest = start + along.clip(0, 1)[:, None] * edge
            best = ((corners - nearest) ** 2).sum(axis=1).argmin()
            links.append(np.array([corners[best], nearest[best]]))
    return min(links, key=lambda link: float(np.hypot(*(link[1] - link[0]))))


class Voronoi:
    """The Voronoi diagram of some sites, exact within `reach` of their centre."""

    def __init__(self, sites: np.ndarray, reach: float) -> None:
        centre = sites.mean(axis=0)
        reach = max(reach, np.abs(sites - centre).max()) or 1.0
        # Four far guards close the outer cells, and let Qhull take collinear sites.
        guards = 6.0 * np.array([(-1, -1), (1, -1.1), (1.1, 1), (-1, 1.2)])
        mesh = Delaunay(np.concatenate([(sites - centre) / reach, guards]))
        a, b, c = mesh.points[mesh.simplices].transpose(1, 0, 2)
        b, c = (b - a) @ (1, 1j), (c - a) @ (1, 1j)
        with np.errstate(divide="ignore", invalid="ignore"):  # a flat triangle
            offset = (abs(b) ** 2 * c - abs(c) ** 2 * b) / (2j * (b.conj() * c).imag)
        self.vertices = centre + reach * (a + np.stack([offset.real, offset.imag], 1))
        self.sites_at = mesh.simplices  # (v, 3): the sites that meet at each vertex
        self.is_real = (mesh.simplices < len(sites)).all(axis=1)
        self._neighbours = mesh.neighbors
        self._count = len(sites)

    def edges(self) -> np.ndarray:
        """(m, 2, 2): the walls between cells."""
        vertex, side = np.nonzero(
            self._neighbours > np.arange(len(self.vertices))[:, None]
        )
        parted = self.sites_at[vertex[:, None], (side[:, None] + (1, 2)) % 3]
        pairs = np.column_stack([vertex, self._neighbours[vertex, side]])
        return self.vertices[pairs[(parted < self._count).all(axis=1)]]
