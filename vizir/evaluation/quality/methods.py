"""The methods that an evaluation compares."""

from msgspec.structs import replace

from vizir.errors import InvalidArgumentError
from vizir.evaluation.quality.records import MOST_METHODS, EvaluationOptions, Method
from vizir.evaluation.workbench import Workbench
from vizir.measures.catalogue import MEASURES, find_measure
from vizir.measures.contract import Measure
from vizir.registry import unknown_name
from vizir.search.preparing import MODELS
from vizir.search.query import Example, Query
from vizir.search.reranking import DEEPEST
from vizir.search.schemes import Member


def methods_of(bench: Workbench, options: EvaluationOptions) -> list[Method]:
    """The first comes first, and none twice. A wrong name is refused here, before the long work."""
    first = options.first
    varied = [first]
    if options.each_descriptor:
        held = bench.holdings.usable()
        descriptors = held if first.descriptors is None else [m.descriptor for m in _members(bench, first)]
        measures = {member.descriptor: member.measure for member in _members(bench, first)}
        varied = [
            replace(first, descriptors={d.label: 1.0}, measure=measures.get(d, first.measure), measures={})
            for d in descriptors
        ]
    if options.each_measure:
        varied = [
            replace(method, measure=name, measures={})
            for method in varied
            for name in _measure_names(_members(bench, method))
        ]
    methods: dict[str, Method] = {}
    for method in (first, *options.compare, *varied):
        _check(bench, methods.setdefault(str(method), method))
    if len(methods) > MOST_METHODS:
        raise InvalidArgumentError(
            f"An evaluation compares at most {MOST_METHODS} methods, not {len(methods):,}. "
            "Name fewer descriptors."
        )
    return list(methods.values())


def _members(bench: Workbench, method: Method) -> list[Member]:
    query = Query(
        (Example(values={}),),
        descriptors=method.descriptors,
        measure=method.measure,
        measures=method.measures,
    )
    return bench.holdings.members(query)


def _measure_names(members: list[Member]) -> list[str]:
    """The general measures, and those of its own for a descriptor that is alone."""
    own = members[0].descriptor.measures if len(members) == 1 else ()
    names = [measure.name if isinstance(measure, Measure) else measure for measure in own]
    return [*names, *sorted(MEASURES.entry_points)]


def _check(bench: Workbench, method: Method) -> None:
    for member in _members(bench, method):
        find_measure(member.descriptor, member.measure)
    if method.model not in (None, *MODELS):
        raise InvalidArgumentError(unknown_name("model", str(method.model), list(MODELS)))
    if method.rerank > DEEPEST:
        raise InvalidArgumentError(f"Re-ranking takes at most {DEEPEST:,} candidates, not {method.rerank:,}.")
