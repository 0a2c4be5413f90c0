"""Results in a notebook, through the same views as everywhere else."""

from collections.abc import Callable
from typing import Any

from abml.refine.review import Review
from abml.render.html import as_html_fragment
from abml.rules.explanation import Explanation
from abml.rules.model import Model
from abml.study.evaluation import Evaluation
from abml.study.history import History
from abml.validation import Validation
from abml.views.blocks import Block
from abml.views.evaluation import evaluation_view
from abml.views.explanation import explanation_view
from abml.views.review import review_view
from abml.views.rules import model_view
from abml.views.study import study_view
from abml.views.validation import validation_view

_VIEWS: dict[type, Callable[[Any], list[Block]]] = {
    Model: model_view,
    History: study_view,
    Review: review_view,
    Evaluation: evaluation_view,
    Explanation: explanation_view,
    Validation: validation_view,
}


def as_notebook_html(result: object) -> str:
    view = next(view for kind, view in _VIEWS.items() if isinstance(result, kind))
    return as_html_fragment(view(result))
