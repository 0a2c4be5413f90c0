"""From a task to a model: the default learner, the thesis's, and the estimator."""
