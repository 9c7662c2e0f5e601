import vizir
from tests.support.evaluations import repeatable
from tests.support.rows import random_columns


def test_an_evaluation_is_the_same_through_every_door(fresh_pair):
    names = [f"picture-{number}" for number in range(90)]
    labels = {name: f"class {number % 9}" for number, name in enumerate(names)} | {"gone": "class 0"}
    options = {
        "compare": ["color-layout=2,edge-histogram:cosine", "edge-histogram:rerank=20:model=rocchio"],
        "truth": labels,
        "sample": 20,
    }
    with fresh_pair() as pair:
        pair.add_descriptions(names, random_columns(["color-layout", "edge-histogram"], len(names)))
        result = pair.same(lambda library: repeatable(library.evaluate(rounds=1, marks=5, **options)))
        assert (len(result.methods), result.unmatched) == (3, ("gone",))
        pair.same(lambda library: repeatable(library.evaluate(truth=labels, each_descriptor=True)))
        assert len(pair.same(lambda library: list(map(repeatable, library.evaluations())))) == 2
        error = pair.same_error(lambda library: library.evaluate(truth=labels, compare="color-layout:none"))
        assert error is vizir.InvalidArgumentError
