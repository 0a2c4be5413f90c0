import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from abml import AbmlError, imitate


def test_a_neural_network_is_imitated_and_audited():
    random = np.random.RandomState(0)
    X = pd.DataFrame(
        {
            "age": random.randint(20, 90, 400),
            "gait": random.choice(["normal", "slow"], 400),
            "flag": random.rand(400) < 0.5,
        },
        index=[f"N{number}" for number in range(400)],
    )
    encode = make_column_transformer((OneHotEncoder(), ["gait"]), remainder=StandardScaler())
    network = make_pipeline(encode, MLPClassifier((8,), solver="lbfgs", max_iter=500, random_state=0))
    network.fit(X, ((X.age > 55) & (X.gait == "slow")).astype(int))
    imitation = imitate(network, X, impossible=["age < 30, gait = slow"])
    unseen = X.loc[imitation.held_out]
    assert len(unseen) == 100 and not unseen.index.isin(imitation.snapshot.task.cases.ids).any()
    assert (
        imitation.agreement == (imitation.model.predict(unseen) == network.predict(unseen).astype(str)).mean()
    )
    assert imitation.agreement > 0.95 > imitation.baseline
    probes = imitation.audit().probes
    frame = imitation.frame(probes)
    assert frame.dtypes.equals(X.dtypes) and not frame.eval("age < 30 and gait == 'slow'").any()
    assert imitation.model.predict(frame).tolist() == [probe.answer for probe in probes]
    assert imitation.answers(probes) == network.predict(frame).astype(str).tolist()


def test_probes_show_what_a_classifier_does_where_the_data_never_goes():
    X = np.random.RandomState(0).randint(2, size=(400, 4)).astype(float)
    X = X[X[:, 0] + X[:, 3] < 2]
    imitation = imitate(lambda X: np.where((X[:, 0] == 1) & (X[:, 3] == 0), "yes", "no"), X)
    probes = imitation.audit().probes
    assert imitation.agreement == 1
    assert probes[0].findings["x0"] == probes[0].findings["x3"] == "1"
    assert (probes[0].answer, imitation.answers(probes)[0]) == ("yes", "no")


@pytest.mark.parametrize(
    ("classifier", "message"),
    [(lambda X: X[:, 0], "one class for each row"), (lambda X: X[:, 0] > 2, "to every row")],
)
def test_what_cannot_be_imitated_is_refused(classifier, message):
    with pytest.raises(AbmlError, match=message):
        imitate(classifier, np.random.RandomState(0).rand(40, 2))


def test_an_impossible_combination_that_cannot_be_read_is_refused():
    with pytest.raises(AbmlError, match="no attribute `x7`"):
        imitate(lambda X: X[:, 0] > 0.5, np.random.RandomState(0).rand(40, 2), impossible="x7 > 1")
