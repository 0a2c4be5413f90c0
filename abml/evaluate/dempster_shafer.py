"""A fuzzy Dempster-Shafer classifier, after Derlatka and Pauk (2007). docs/evaluation.md says what was chosen."""

from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from abml.data.cases import Cases

_FOCI = (0, 0.25, 0.5, 0.75, 1)  # the quantiles on which a number's fuzzy sets are centred
_DOUBT = 2  # a set of n cases leaves 2 / (n + 2) of its mass with no class in particular


class _Memberships(NamedTuple):
    """A known value lies in two neighbouring sets. `sets` and `degrees` have a row for each of the two."""

    known: np.ndarray
    sets: np.ndarray
    degrees: np.ndarray


def dempster_shafer_probabilities(train: Cases, labels: np.ndarray, new: Cases, classes: int) -> np.ndarray:
    """Each attribute is one body of evidence, and the classes' shares are one more.

    Mass lies on single classes and on all of them together, and the shares leave none on all together.
    Dempster's rule then comes down to each class's share times its plausibilities, normalised.
    """
    with np.errstate(divide="ignore"):
        support = np.tile(np.log(np.bincount(labels, minlength=classes)), (len(new), 1))
    for name, attribute in train.attributes.items():
        column = train.columns[name]
        if not len(values := column[~np.isnan(column)]):
            continue
        is_category = attribute.kind == "category"
        foci = np.arange(len(attribute.values)) if is_category else np.unique(np.quantile(values, _FOCI))
        learned, asked = _memberships(column, foci), _memberships(new.columns[name], foci)
        of_sets = _plausibilities(learned, labels[learned.known], len(foci) + 1, classes)
        # A gap puts all mass on all classes together, which changes nothing.
        support[asked.known] += np.log(np.einsum("sn,snc->nc", asked.degrees, of_sets[asked.sets]))
    return softmax(support, axis=1)


def _memberships(column: np.ndarray, foci: np.ndarray) -> _Memberships:
    """The paper's parabola: 1 at a set's focus and 0 at the next. A category lies wholly in its own set."""
    known = ~np.isnan(column)
    past, below = np.modf(np.interp(column[known], foci, np.arange(len(foci))))
    degrees = 1 - np.array([past, 1 - past]) ** 2
    return _Memberships(known, np.array([below, below + 1], dtype=np.intp), degrees / degrees.sum(axis=0))


def _plausibilities(cases: _Memberships, labels: np.ndarray, sets: int, classes: int) -> np.ndarray:
    """For each set (row) and class: the mass on that class, plus the mass on all classes together."""
    cells = (cases.sets * classes + labels).ravel()
    members = np.bincount(cells, cases.degrees.ravel(), sets * classes).reshape(sets, classes)
    # The classes weigh the same, or every attribute would count their shares again.
    sizes = np.bincount(labels, minlength=classes)
    counts = members * len(labels) / np.count_nonzero(sizes) / np.maximum(sizes, 1)
    # Nothing is known of a class that was never measured, so it is taken to be like the others.
    counts[:, sizes == 0] = counts[:, sizes > 0].mean(axis=1, keepdims=True)
    return (counts + _DOUBT) / (counts.sum(axis=1, keepdims=True) + _DOUBT)
