import pytest

from abml.refine.study import Study


@pytest.mark.parametrize(
    ("written", "because", "despite"),
    [
        ("{milk,~feathers}", ["milk = 1", "feathers = 0"], []),
        ("{milk,~eggs}", ["milk = 1"], ["eggs = 1"]),
        ("{age>=?50}", ["age is high"], []),
    ],
)
def test_negated_and_open_reasons_become_arguments(abml, tmp_path, written, because, despite):
    head = "milk\tfeathers\teggs\tage\tkind\tArguments\nd\td\td\tc\td\ts\n\t\t\t\tclass\tmeta\n"
    rows = f"1\t0\t1\t60\tmammal\t{written}\n" + "1\t0\t0\t55\tmammal\n0\t1\t1\t20\tbird\n" * 10
    (tmp_path / "t.tab").write_text(head + rows)
    abml("init", tmp_path / "t.tab", "--target", "kind", "--out", tmp_path / "s.yaml")
    ((_, argument),) = Study.open(tmp_path / "s.yaml").state.task.arguments
    assert list(map(str, argument.because)) == because
    assert list(map(str, argument.despite)) == despite
